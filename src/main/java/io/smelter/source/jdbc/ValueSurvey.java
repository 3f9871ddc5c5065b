package io.smelter.source.jdbc;

import io.smelter.sql.SqlType;
import io.smelter.warehouse.Column;
import java.math.BigDecimal;
import java.util.Optional;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Collects what a draft has to know of one column's values, so that all of them load into any warehouse. */
public final class ValueSurvey {
    private static final Pattern ZERO_DATE = Pattern.compile("0000-00-00( 00:00:00)?");

    private final Column column;
    private final boolean isUnstatedDecimal;
    private @Nullable String zeroDate;
    private @Nullable String invalid;
    private int wholeDigits;
    private int scale;

    ValueSurvey(Column column) {
        this.column = column;
        this.isUnstatedDecimal = TypeCoercingRows.isUnstatedDecimal(column);
    }

    /** Says whether a column of this type can have an invalid value. None of SQL Server's can. */
    static boolean isNeeded(Column column, Vendor vendor) {
        SqlType type = column.type();
        return vendor == Vendor.SQLITE
                || (vendor != Vendor.SQLSERVER
                        && (type.hasDate()
                                || type.hasTime()
                                || (type.isNumber() && !type.isInteger())
                                || TypeCoercingRows.isUnstatedDecimal(column)));
    }

    String name() {
        return column.name();
    }

    void add(@Nullable Object value) {
        if (value instanceof InvalidValue found) {
            if (column.type().hasDate() && ZERO_DATE.matcher(found.text()).matches()) {
                zeroDate = found.text();
            } else {
                invalid = found.reason();
            }
        } else if (value instanceof Number number
                && !column.type().isExactNumber()
                && !Double.isFinite(number.doubleValue())) {
            invalid = InvalidValue.NOT_FINITE;
        } else if (value != null && isUnstatedDecimal) {
            addDecimal(value.toString());
        }
    }

    private void addDecimal(String text) {
        try {
            BigDecimal number = new BigDecimal(text).stripTrailingZeros();
            wholeDigits = Math.max(wholeDigits, number.precision() - number.scale());
            scale = Math.max(scale, number.scale());
            if (wholeDigits + scale > SqlType.MAX_PRECISION) {
                invalid = "needs more than " + SqlType.MAX_PRECISION + " digits";
            }
        } catch (NumberFormatException e) {
            invalid = InvalidValue.NOT_FINITE;
        }
    }

    /** Gives what is wrong with a value that only text can hold, if there is one. */
    public Optional<String> reasonForText() {
        return Optional.ofNullable(invalid);
    }

    /** Gives MySQL's way to write that there is no date, if the column has it. */
    public Optional<String> zeroDate() {
        return Optional.ofNullable(zeroDate);
    }

    /** Gives a decimal that holds the values, if the source states no precision and the usual one does not. */
    public Optional<SqlType> otherDecimal() {
        return isUnstatedDecimal
                        && !TypeCoercingRows.UNSTATED_DECIMAL.holds(SqlType.decimal(wholeDigits + scale, scale))
                ? Optional.of(SqlType.decimal(SqlType.MAX_PRECISION, scale))
                : Optional.empty();
    }
}
