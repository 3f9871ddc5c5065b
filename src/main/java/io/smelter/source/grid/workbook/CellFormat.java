package io.smelter.source.grid.workbook;

import static io.smelter.sql.Names.fold;

import io.smelter.source.grid.table.Cell;
import io.smelter.source.record.Field.Kind;
import io.smelter.sql.Values;
import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.temporal.ChronoUnit;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Gives a stored number the meaning that its cell's format shows. A date is stored as a number of days, and a code such
 * as 01234 as 1234, so only the format marks them. Other formats, such as percentages, leave the number as it is.
 */
final class CellFormat {
    static final CellFormat GENERAL = new CellFormat(Style.NUMBER, null, false);

    /** Matches the parts of a format that are no date codes: quoted text, escapes, padding, colours, locales. */
    private static final Pattern LITERALS =
            Pattern.compile("\"[^\"]*\"|[\\\\_*].|\\[(?![hms]+])[^]]*]|general|(?<=[s\\]])[.,]0+");

    private static final Pattern ELAPSED = Pattern.compile("\\[[hms]+]");

    private static final long DAY_MILLIS = Duration.ofDays(1).toMillis();
    private static final BigDecimal DAYS_PAST_9999 = BigDecimal.valueOf(2_958_466);
    /** Excel counts a 29 February 1900, which did not exist. */
    private static final int FALSE_LEAP_DAY = 60;

    private static final int LONGEST_DURATION_DAYS = 3650;
    private static final int MAX_LONG_DIGITS = 19;
    /** No double is written with more characters, or with a larger exponent. */
    private static final int MAX_DIGITS = 400;
    /** Excel's own limit. A longer code is ignored. */
    private static final int MAX_CODE_LENGTH = 255;

    private enum Style {
        NUMBER,
        DATE,
        TIME,
        DURATION
    }

    private final Style style;
    private final @Nullable ZeroPadding padding;
    private final boolean countsFrom1904;

    private CellFormat(Style style, @Nullable ZeroPadding padding, boolean countsFrom1904) {
        this.style = style;
        this.padding = padding;
        this.countsFrom1904 = countsFrom1904;
    }

    /** Gives the format of each of a workbook's styles, from their format ids and the codes that the workbook defines. */
    static List<CellFormat> ofStyles(List<Integer> ids, Map<Integer, String> codes, boolean countsFrom1904) {
        Map<Integer, CellFormat> formats = new HashMap<>();
        return ids.stream()
                .map(id -> formats.computeIfAbsent(id, unused -> of(id, codes.getOrDefault(id, ""), countsFrom1904)))
                .toList();
    }

    private static CellFormat of(int id, String code, boolean countsFrom1904) {
        if (code.isEmpty() || code.length() > MAX_CODE_LENGTH) {
            return new CellFormat(builtInStyle(id), null, countsFrom1904);
        }
        Style style = style(LITERALS.matcher(fold(code)).replaceAll(""));
        return new CellFormat(
                style, style == Style.NUMBER ? ZeroPadding.of(code).orElse(null) : null, countsFrom1904);
    }

    /** Gives the style of a format whose code is not in the file. From 27 on, most are East Asian or Thai. */
    private static Style builtInStyle(int id) {
        if (id == 46 || id == 79) {
            return Style.DURATION;
        }
        if ((id >= 18 && id <= 21) || Set.of(32, 33, 45, 47, 75, 76, 78, 80).contains(id)) {
            return Style.TIME;
        }
        boolean isDate =
                (id >= 14 && id <= 22) || (id >= 27 && id <= 36) || (id >= 50 && id <= 58) || (id >= 71 && id <= 81);
        return isDate ? Style.DATE : Style.NUMBER;
    }

    private static Style style(String codes) {
        if (ELAPSED.matcher(codes).find()) {
            return Style.DURATION;
        }
        // Libraries write units without quotes, as in 0.00 USD, so a digit's placeholder outranks a date's letters.
        if (codes.split(";", -1)[0].matches("(?s).*[0#?].*")) {
            return Style.NUMBER;
        }
        if (codes.matches("(?s).*[hs].*") && !codes.matches("(?s).*[dy].*")) {
            return Style.TIME;
        }
        return codes.matches("(?s).*[dmy].*") ? Style.DATE : Style.NUMBER;
    }

    /** Reads a number as a workbook writes it. NaN and infinity, which only libraries write, are errors. */
    Cell number(String stored) {
        BigDecimal number;
        try {
            number = stored.length() > MAX_DIGITS ? null : new BigDecimal(stored);
        } catch (NumberFormatException e) {
            number = null;
        }
        return number == null || Math.abs((long) number.scale()) > MAX_DIGITS
                ? Cell.of(Kind.ERROR, stored)
                : number(number);
    }

    Cell number(double stored) {
        if (!Double.isFinite(stored)) {
            return Cell.of(Kind.ERROR, Double.toString(stored));
        }
        return number(stored == (int) stored ? BigDecimal.valueOf((int) stored) : BigDecimal.valueOf(stored));
    }

    private Cell number(BigDecimal stored) {
        if (style != Style.NUMBER) {
            return dateOrTime(stored);
        }
        BigDecimal number = stored.scale() == 0 ? stored : stored.stripTrailingZeros();
        Cell plain = number.scale() > 0 || number.precision() - number.scale() > MAX_LONG_DIGITS
                ? Cell.of(Kind.FLOAT, number.toString())
                : Cell.of(Kind.NUMBER, number.toPlainString());
        return padding == null
                ? plain
                : padding.show(number)
                        .map(shown -> new Cell(Kind.TEXT, shown, plain))
                        .orElse(plain);
    }

    /** Converts a number of days, rounded to the millisecond, which is all that a spreadsheet keeps. */
    private Cell dateOrTime(BigDecimal days) {
        if (days.abs().compareTo(DAYS_PAST_9999) >= 0) {
            return notADate(days);
        }
        long millis = days.multiply(BigDecimal.valueOf(DAY_MILLIS))
                .setScale(0, RoundingMode.HALF_UP)
                .longValueExact();
        long day = Math.abs(millis) / DAY_MILLIS;
        LocalTime time = LocalTime.ofNanoOfDay(Math.abs(millis) % DAY_MILLIS * 1_000_000);
        // From ten years on, a value that shows only its time is more likely a timestamp than a duration.
        if (style == Style.DURATION || (style == Style.TIME && day < LONGEST_DURATION_DAYS)) {
            String clock = Values.format(time);
            return day == 0 && millis >= 0
                    ? Cell.of(Kind.TIME, clock)
                    : Cell.of(
                            Kind.TEXT,
                            (millis < 0 ? "-" : "")
                                    + (day == 0 ? clock : (day * 24 + time.getHour()) + clock.substring(2)));
        }
        LocalDate date = (countsFrom1904
                        ? LocalDate.of(1904, 1, 1)
                        : LocalDate.of(1899, 12, day < FALSE_LEAP_DAY ? 31 : 30))
                .plusDays(day);
        if (millis < 0 || date.getYear() > 9999 || (!countsFrom1904 && (day == 0 || day == FALSE_LEAP_DAY))) {
            return notADate(days);
        }
        return timestamp(date, time);
    }

    /** Reads a date, time or duration that is stored in ISO 8601, as Strict Open XML and some libraries do. */
    Cell iso(String stored) {
        // A workbook has no time zones. Writers add Z to the time that the cell shows.
        String local = stored.endsWith("Z") ? stored.substring(0, stored.length() - 1) : stored;
        try {
            if (local.startsWith("P") || local.startsWith("-P")) {
                BigDecimal millis = BigDecimal.valueOf(Duration.parse(local).toMillis());
                return new CellFormat(Style.DURATION, null, false)
                        .number(millis.divide(BigDecimal.valueOf(DAY_MILLIS), MathContext.DECIMAL128));
            }
            int split = local.indexOf('T');
            if (split < 0 && !local.contains(":")) {
                return timestamp(LocalDate.parse(local), LocalTime.MIDNIGHT);
            }
            // Excel writes the error of its floating-point number too, as in 10:10:09.99999999999.
            LocalTime exact = LocalTime.parse(local.substring(split + 1).replaceFirst("(\\.\\d{9})\\d+$", "$1"));
            LocalDateTime rounded = (split > 0 ? LocalDate.parse(local.substring(0, split)) : LocalDate.EPOCH)
                    .atTime(exact)
                    .plusNanos(500)
                    .truncatedTo(ChronoUnit.MICROS);
            boolean isTime = split <= 0 || (style == Style.TIME && rounded.getYear() < 1900);
            return isTime
                    ? Cell.of(Kind.TIME, Values.format(rounded.toLocalTime()))
                    : timestamp(rounded.toLocalDate(), rounded.toLocalTime());
        } catch (DateTimeException | ArithmeticException e) {
            // Text keeps what is there, such as an offset, for a declared type to parse or reject.
            return Cell.of(Kind.TEXT, stored);
        }
    }

    private static Cell timestamp(LocalDate date, LocalTime time) {
        return time.equals(LocalTime.MIDNIGHT)
                ? Cell.of(Kind.DATE, date.toString())
                : Cell.of(Kind.TIMESTAMP, date + " " + Values.format(time));
    }

    private static Cell notADate(BigDecimal days) {
        return Cell.of(Kind.ERROR, "#DATE(" + days + ")");
    }
}
