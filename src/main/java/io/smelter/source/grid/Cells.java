package io.smelter.source.grid;

import static io.smelter.sql.Names.fold;

import io.smelter.source.record.Field;
import io.smelter.source.record.Field.Kind;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.Duration;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.format.DateTimeFormatter;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.dhatim.fastexcel.reader.Cell;
import org.dhatim.fastexcel.reader.CellType;
import org.jspecify.annotations.Nullable;

/** Reads the values of a workbook's cells. A date is stored as a number of days, and only its cell format marks it. */
final class Cells {
    private static final Pattern ERROR = Pattern.compile("#(N/A|GETTING_DATA|[A-Z/0]+[!?])");
    private static final Pattern ESCAPE = Pattern.compile("_x(\\p{XDigit}{4})_");
    /** Matches the parts of a cell format that are no date codes: quoted text, escapes, padding, colours, locales. */
    private static final Pattern LITERALS = Pattern.compile("\"[^\"]*\"|[\\\\_*].|\\[(?![hms]+])[^]]*]|general|e[+-]");

    private static final long DAY_MILLIS = Duration.ofDays(1).toMillis();
    private static final BigDecimal DAYS_PAST_9999 = BigDecimal.valueOf(2_958_466);
    /** Excel counts a 29 February 1900, which did not exist. */
    private static final int FALSE_LEAP_DAY = 60;

    private static final int LONGEST_DURATION_DAYS = 3650;
    private static final int MAX_LONG_DIGITS = 19;

    private enum Style {
        NUMBER,
        ZERO_PADDED,
        DATE,
        TIME
    }

    private final WorkbookArchive archive;
    private final Map<Integer, Style> styles = new HashMap<>();

    Cells(WorkbookArchive archive) {
        this.archive = archive;
    }

    Field value(@Nullable Cell cell) {
        if (cell == null) {
            return GridRow.EMPTY;
        }
        if (isUncalculated(cell)) {
            return Field.unnamed(Kind.ERROR, "=" + cell.getFormula());
        }
        Object value = cell.getValue();
        if (value instanceof BigDecimal number) {
            return number(number, cell);
        }
        if (value instanceof Boolean bool) {
            return Field.unnamed(Kind.BOOLEAN, bool.toString());
        }
        boolean isFormula = cell.getType() == CellType.FORMULA;
        if (cell.getType() == CellType.ERROR
                || (isFormula && ERROR.matcher(cell.getText()).matches())) {
            return Field.unnamed(Kind.ERROR, Objects.requireNonNullElse(cell.getRawValue(), "#VALUE!"));
        }
        return Field.unnamed(Kind.TEXT, unescaped(cell.getText()));
    }

    private boolean isUncalculated(Cell cell) {
        String result = cell.getRawValue();
        return cell.getFormula() != null
                && (result == null || (archive.awaitsCalculation() && (result.isEmpty() || result.equals("0"))));
    }

    private static String unescaped(String text) {
        return text.contains("_x")
                ? ESCAPE.matcher(text)
                        .replaceAll(code ->
                                Matcher.quoteReplacement(Character.toString(Integer.parseInt(code.group(1), 16))))
                : text;
    }

    private Field number(BigDecimal stored, Cell cell) {
        Integer id = cell.getDataFormatId();
        String format = Objects.requireNonNullElse(cell.getDataFormatString(), "");
        Style style = id == null ? Style.NUMBER : styles.computeIfAbsent(id, unused -> style(id, format));
        if (style == Style.DATE || style == Style.TIME) {
            return dateOrTime(stored, style);
        }
        BigDecimal number = stored.stripTrailingZeros();
        if (number.scale() > 0 || number.precision() - number.scale() > MAX_LONG_DIGITS) {
            return Field.unnamed(Kind.FLOAT, number.toString());
        }
        String digits = number.toPlainString();
        return style == Style.ZERO_PADDED && number.signum() >= 0
                ? Field.unnamed(Kind.TEXT, "0".repeat(Math.max(0, format.length() - digits.length())) + digits)
                : Field.unnamed(Kind.NUMBER, digits);
    }

    private static Style style(int id, String format) {
        if (format.isEmpty()) {
            // These ids are the built-in East Asian and Thai formats, whose codes are not in the file.
            if (id == 32 || id == 33) {
                return Style.TIME;
            }
            return (id >= 27 && id <= 36) || (id >= 50 && id <= 58) || (id >= 71 && id <= 81)
                    ? Style.DATE
                    : Style.NUMBER;
        }
        String codes = LITERALS.matcher(fold(format)).replaceAll("");
        if (codes.matches(".*[hs].*") && !codes.matches(".*[dy].*")) {
            return Style.TIME;
        }
        if (codes.matches(".*[dmy].*")) {
            return Style.DATE;
        }
        return format.matches("00+") ? Style.ZERO_PADDED : Style.NUMBER;
    }

    /**
     * Converts a number of days to a date or time, rounded to the millisecond, which is all that a spreadsheet keeps.
     */
    private Field dateOrTime(BigDecimal days, Style style) {
        Field notADate = Field.unnamed(Kind.ERROR, "#DATE(" + days + ")");
        if (days.signum() < 0 || days.compareTo(DAYS_PAST_9999) >= 0) {
            return notADate;
        }
        long millis = days.multiply(BigDecimal.valueOf(DAY_MILLIS))
                .setScale(0, RoundingMode.HALF_UP)
                .longValueExact();
        long day = millis / DAY_MILLIS;
        LocalTime time = LocalTime.MIDNIGHT.plus(Duration.ofMillis(millis % DAY_MILLIS));
        String clock = DateTimeFormatter.ISO_LOCAL_TIME.format(time);
        if (style == Style.TIME && day == 0) {
            return Field.unnamed(Kind.TIME, clock);
        }
        if (style == Style.TIME && day < LONGEST_DURATION_DAYS) {
            // This is a duration. From ten years on it is more likely a timestamp that shows only its time.
            return Field.unnamed(Kind.TEXT, (day * 24 + time.getHour()) + clock.substring(2));
        }
        if (!archive.countsFrom1904() && (day == 0 || day == FALSE_LEAP_DAY)) {
            return notADate;
        }
        LocalDate date = (archive.countsFrom1904()
                        ? LocalDate.of(1904, 1, 1)
                        : LocalDate.of(1899, 12, day < FALSE_LEAP_DAY ? 31 : 30))
                .plusDays(day);
        return time.equals(LocalTime.MIDNIGHT)
                ? Field.unnamed(Kind.DATE, date.toString())
                : Field.unnamed(Kind.TIMESTAMP, date + " " + clock);
    }
}
