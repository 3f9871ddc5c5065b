package io.smelter.source.draft;

import io.smelter.sql.SqlType;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Finds the decimal mark and the size of a column of numbers, and tells them from labels made of digits. */
record Numbers(ColumnValues values, DraftColumn column) {

    /** One for large numbers, and one for the fractions that programs print. */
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

    Optional<String> whyNoQuantity() {
        if (values.matching("^[+-]?0\\d").any()) {
            return Optional.of("Text, to keep its leading zeros.");
        } else if (values.matching("^\\d{16,}$").any()) {
            return Optional.of("Text: numbers this long are identifiers, and many tools would round them.");
        } else if (values.matching("^\\+\\d[\\d ]{6,}$").any()) {
            return Optional.of("Text, to keep the plus of what may be phone numbers.");
        }
        // As identifiers, 1.10 and 1.1 differ, and 1,2 is a list.
        boolean isPunctuated = ColumnNames.isIdentifier(column.name())
                && values.lacking("\\pL|^-?\\d+(\\.0)?$").any();
        return isPunctuated || ColumnNames.isLabel(column.name())
                ? Optional.of("Text: by its name, these digits are labels and not quantities.")
                : Optional.empty();
    }

    /** The one with the fewest misfits; among equals, that with a decimal point. */
    Trial bestReading() {
        List<Trial> trials = new ArrayList<>();
        for (SqlType type : WIDEST) {
            for (String mark : List.of(".", ",")) {
                trials.add(values.as(column.typed(type).marked(mark)));
                if (trials.get(trials.size() - 1).fits()) {
                    return trials.get(trials.size() - 1);
                }
            }
        }
        return Collections.min(trials, Comparator.comparing(Trial::misfits));
    }

    DraftColumn draft(Trial reading, DraftColumn asText) {
        DraftColumn wide = reading.column();
        boolean hasMarks = values.matching("[.,]").any();
        boolean isAmbiguous = hasMarks
                && ".".equals(wide.decimalMark())
                && values.as(wide.marked(",")).fits();
        boolean hasComma = values.matching(",").any();
        // As in a load, a comma-separated file is taken to have decimal points.
        if (isAmbiguous && (hasComma || values.mayBeEuropean())) {
            return asText.remarking(
                    "Numbers, but the mark on line "
                            + values.matching("[.,]").firstLine()
                            + " may group thousands or start the decimals. Give it a type, with decimal: \".\" or decimal: \",\".");
        }
        int scale = Math.max(reading.scale(), writtenScale(wide));
        DraftColumn typed = wide.typed(typeFor(reading.wholeDigits(), scale));
        if (values.matching("[eE]").any()
                && !values.as(wide.typed(typeFor(reading.wholeDigits(), reading.scale())))
                        .fits()) {
            return asText.remarking(
                    "Text: an exponent stands for digits that are not written, as when a spreadsheet has"
                            + " shortened an identifier.");
        }
        if (isAmbiguous) {
            return typed.remarking(
                    "The point is taken to start the decimals. If it groups thousands, set decimal: \",\".");
        }
        boolean needsMark = hasMarks && (hasComma || values.mayBeEuropean() || ",".equals(wide.decimalMark()));
        return (needsMark ? typed : typed.marked(null)).remarking(otherMeaning(wide));
    }

    /** Of 14.00 the zeros count too: they say what later values may have. */
    private int writtenScale(DraftColumn wide) {
        long written = values.number("max(length(regexp_extract(%s, '[%s](\\d+)[)-]?$', 1)))"
                .formatted(ColumnValues.VALUE, wide.decimalMark()));
        return (int) Math.min(written, wide.type().scale());
    }

    private @Nullable String otherMeaning(DraftColumn wide) {
        if (",".equals(wide.decimalMark()) && !values.mayBeEuropean()) {
            return "The comma is taken to start the decimals. If it parts a list, write text.";
        } else if (ColumnNames.isDay(column.name())
                && !values.lacking("^[2-5]\\d{4}(\\.\\d+)?$").any()) {
            return "May be a spreadsheet's day numbers. If so, export them as dates.";
        }
        boolean mayBeDates = !values.lacking("^(19|20)\\d{6}$").any()
                && values.as(column.typed(SqlType.DATE)).fits();
        return mayBeDates ? "May be dates; if so, write date." : null;
    }
}
