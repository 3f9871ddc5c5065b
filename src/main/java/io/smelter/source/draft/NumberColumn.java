package io.smelter.source.draft;

import io.smelter.sql.SqlType;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Infers the decimal mark, precision and scale of a numeric column, and recognises codes that are made of digits. */
record NumberColumn(ColumnValues values, DraftColumn column) {

    /** The types to try: one for large numbers, and one for the long fractions that programs print. */
    private static final List<SqlType> WIDEST = List.of(SqlType.decimal(38, 14), SqlType.decimal(38, 26));

    /** Types leave room for values this many digits longer than the file's. */
    private static final int HEADROOM = 2;

    private static final int INT_DIGITS = 9;
    static final int LONG_DIGITS = 18;

    static SqlType typeFor(int wholeDigits, int scale) {
        int digits = wholeDigits + scale + HEADROOM;
        if (scale == 0 && wholeDigits <= LONG_DIGITS) {
            return digits <= INT_DIGITS ? SqlType.INT : SqlType.BIGINT;
        }
        return SqlType.decimal(digits <= LONG_DIGITS ? LONG_DIGITS : SqlType.MAX_PRECISION, scale);
    }

    Optional<String> reasonToStayText() {
        if (values.matching("^[+-]?0\\d").any()) {
            return Optional.of("Text, to keep its leading zeros.");
        } else if (values.matching("^\\d{16,}$").any()) {
            return Optional.of("Text: numbers this long are identifiers, and many tools would round them.");
        } else if (values.matching("^\\+\\d[\\d ]{6,}$").any()) {
            return Optional.of("Text, to keep the plus of what may be phone numbers.");
        }
        // As identifiers, 1.10 and 1.1 differ, and 1,2 is a list.
        boolean isPunctuated = ColumnNames.isIdentifier(column.name())
                && values.notMatching("\\pL|^-?\\d+(\\.0)?$").any();
        return isPunctuated || ColumnNames.isCode(column.name())
                ? Optional.of("Text: by its name, these digits are labels and not quantities.")
                : Optional.empty();
    }

    /** Gives the attempt that rejects the fewest values, preferring a decimal point in a tie. */
    TypeAttempt bestAttempt() {
        List<TypeAttempt> attempts = new ArrayList<>();
        for (SqlType type : WIDEST) {
            for (String mark : List.of(".", ",")) {
                attempts.add(values.as(column.withType(type).withDecimalMark(mark)));
                if (attempts.get(attempts.size() - 1).fits()) {
                    return attempts.get(attempts.size() - 1);
                }
            }
        }
        return Collections.min(attempts, Comparator.comparing(TypeAttempt::rejected));
    }

    DraftColumn draft(TypeAttempt attempt, DraftColumn asText) {
        DraftColumn wide = attempt.column();
        boolean hasMarks = values.matching("[.,]").any();
        boolean isAmbiguous = hasMarks
                && ".".equals(wide.decimalMark())
                && values.as(wide.withDecimalMark(",")).fits();
        boolean hasComma = values.matching(",").any();
        // As in a load, a comma-separated file is taken to have decimal points.
        if (isAmbiguous && (hasComma || values.mayBeEuropean())) {
            return asText.withComment(
                    "Numbers, but the mark on line "
                            + values.matching("[.,]").firstLine()
                            + " may group thousands or start the decimals. Give it a type, with decimal: \".\" or decimal: \",\".");
        }
        int scale = Math.max(attempt.scale(), writtenScale(wide));
        DraftColumn typed = wide.withType(typeFor(attempt.wholeDigits(), scale));
        if (values.matching("[eE]").any()
                && !values.as(wide.withType(typeFor(attempt.wholeDigits(), attempt.scale())))
                        .fits()) {
            return asText.withComment(
                    "Text: an exponent stands for digits that are not written, as when a spreadsheet has"
                            + " shortened an identifier.");
        }
        if (isAmbiguous) {
            return typed.withComment(
                    "The point is taken to start the decimals. If it groups thousands, set decimal: \",\".");
        }
        boolean needsMark = hasMarks && (hasComma || values.mayBeEuropean() || ",".equals(wide.decimalMark()));
        return (needsMark ? typed : typed.withDecimalMark(null)).withComment(alternativeMeaning(wide));
    }

    /** Gives the most decimals that are written. Trailing zeros count: 14.00 suggests that later values have cents. */
    private int writtenScale(DraftColumn wide) {
        long written = values.number("max(length(regexp_extract(%s, '[%s](\\d+)[)-]?$', 1)))"
                .formatted(ColumnValues.VALUE, wide.decimalMark()));
        return (int) Math.min(written, wide.type().scale());
    }

    private @Nullable String alternativeMeaning(DraftColumn wide) {
        if (",".equals(wide.decimalMark()) && !values.mayBeEuropean()) {
            return "The comma is taken to start the decimals. If it separates a list, write text.";
        } else if (ColumnNames.isDay(column.name())
                && !values.notMatching("^[2-5]\\d{4}(\\.\\d+)?$").any()) {
            return "May be a spreadsheet's day numbers. If so, export them as dates.";
        }
        boolean mayBeDates = !values.notMatching("^(19|20)\\d{6}$").any()
                && values.as(column.withType(SqlType.DATE)).fits();
        return mayBeDates ? "May be dates; if so, write date." : null;
    }
}
