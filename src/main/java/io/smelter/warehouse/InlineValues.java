package io.smelter.warehouse;

import io.smelter.sql.SqlType;
import io.smelter.sql.TypedValue;
import java.time.LocalDateTime;
import java.util.Iterator;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Writes the params of one of Smelter's own statements into its text. */
public final class InlineValues {
    private static final Pattern PARAM_OR_QUOTED = Pattern.compile("\\?|'[^']*'|\"[^\"]*\"");

    private InlineValues() {}

    public static String of(String sql, List<@Nullable Object> params, Dialect dialect) {
        Iterator<@Nullable Object> values = params.iterator();
        return PARAM_OR_QUOTED
                .matcher(sql)
                .replaceAll(found -> Matcher.quoteReplacement(
                        found.group().equals("?") ? literal(values.next(), dialect) : found.group()));
    }

    private static String literal(@Nullable Object param, Dialect dialect) {
        if (param instanceof String string) {
            return dialect.text(string);
        } else if (param instanceof LocalDateTime time) {
            return dialect.literal(new TypedValue(SqlType.TIMESTAMP, time));
        } else if (param instanceof Boolean truth) {
            return dialect.truth(truth);
        } else if (param == null || param instanceof Long || param instanceof Integer) {
            return "(" + param + ")";
        }
        throw new IllegalArgumentException("No param is of " + param.getClass());
    }
}
