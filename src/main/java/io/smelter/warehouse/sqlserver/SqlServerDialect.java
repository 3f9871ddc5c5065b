package io.smelter.warehouse.sqlserver;

import static io.smelter.sql.Names.fold;
import static io.smelter.sql.Names.quote;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.smelter.sql.Engine;
import io.smelter.sql.SqlText;
import io.smelter.sql.SqlType;
import io.smelter.sql.TableName;
import io.smelter.sql.Token;
import io.smelter.sql.TypedValue;
import io.smelter.warehouse.BulkLoader;
import io.smelter.warehouse.Capabilities;
import io.smelter.warehouse.Catalog;
import io.smelter.warehouse.Column;
import io.smelter.warehouse.Dialect;
import io.smelter.warehouse.ErrorClassifier;
import io.smelter.warehouse.Query;
import io.smelter.warehouse.Session;
import java.sql.Types;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.stream.IntStream;

/** T-SQL, for SQL Server 2019 and later and for Azure SQL. */
public final class SqlServerDialect implements Dialect {
    private static final Capabilities CAPABILITIES = new Capabilities(
            7,
            false,
            true,
            true,
            OptionalInt.empty(),
            Types.NVARCHAR,
            Optional.of("org.quartz.impl.jdbcjobstore.MSSQLDelegate"));
    private static final String BINARY_COLLATION = " collate Latin1_General_BIN2";

    @Override
    public Engine engine() {
        return Engine.SQLSERVER;
    }

    @Override
    public Capabilities capabilities() {
        return CAPABILITIES;
    }

    @Override
    public ErrorClassifier errors() {
        return new SqlServerErrors();
    }

    @Override
    public BulkLoader bulkLoader(Session session) {
        return new SqlServerBulkLoader(session);
    }

    @Override
    public Catalog catalog(Session session) {
        return new SqlServerCatalog(session);
    }

    @Override
    public String typeName(SqlType type) {
        return SqlServerTypes.name(type);
    }

    @Override
    public String text(String value) {
        String quoted = "N'" + value.replace("'", "''") + "'";
        // A backslash before a line end would continue the line, and both would vanish.
        String split = quoted.replaceAll("\\\\(?=[\\r\\n])", "\\\\' + N'");
        return split.equals(quoted) ? quoted : "(cast(N'' as nvarchar(max)) + " + split + ")";
    }

    @Override
    public String literal(TypedValue value) {
        return value.value() instanceof byte[] ? value.toString() : Dialect.super.literal(value);
    }

    @Override
    public Query embed(SqlText select) {
        List<Token> tokens = select.tokens();
        String text = select.text();
        int main = select.is(0, "with") ? afterCommonTables(select) : 0;
        int bodyEnd = text.length();
        int hints = text.length();
        boolean hasTop = false;
        boolean combined = false;
        boolean hasOffset = false;
        for (int i = main; i < tokens.size(); i++) {
            Token token = tokens.get(i);
            if (token.depth() > 0) {
                continue;
            }
            if (token.is("option") && select.is(i + 1, "(")) {
                hints = token.start();
            } else if (token.is("order") && select.is(i + 1, "by")) {
                bodyEnd = token.start();
            }
            hasTop |= token.is("top");
            combined |= token.isAny("union", "except", "intersect");
            hasOffset |= token.is("offset") && bodyEnd < token.start();
        }
        // A table has no order, and a derived table refuses one unless it limits the rows.
        bodyEnd = hasOffset || (hasTop && !combined) ? hints : Math.min(bodyEnd, hints);
        int bodyStart = main == 0 ? 0 : tokens.get(main - 1).end();
        return new Query(
                text.substring(0, bodyStart) + (main == 0 ? "" : " "),
                text.substring(bodyStart, bodyEnd),
                hints < text.length() ? " " + text.substring(hints) : "");
    }

    /** Finds the token after the last common table expression. */
    private static int afterCommonTables(SqlText select) {
        for (int i = 1; i < select.tokens().size(); i++) {
            if (select.is(i, "(")) {
                boolean isBody = select.is(i - 1, "as", "xmlnamespaces");
                i = select.closing(i);
                if (isBody && !select.is(i + 1, ",") && i < select.tokens().size()) {
                    return i + 1;
                }
            }
        }
        return 0;
    }

    /**
     * Declares the params as variables, because {@code exec} takes no expression, and its argument names look like
     * params.
     */
    @Override
    public String bindScript(SqlText batch, Map<String, TypedValue> params) {
        if (batch.is(0, "create", "alter")
                && !batch.creates("proc", "procedure", "function", "trigger", "view")
                        .isEmpty()) {
            return batch.text();
        }
        String declarations = batch.params().stream()
                .map(param -> fold(param.text()))
                .distinct()
                .filter(params::containsKey)
                .map(name -> declaration(name, requireNonNull(params.get(name))))
                .collect(joining());
        return declarations + batch.text();
    }

    private String declaration(String name, TypedValue value) {
        return "declare @" + name + " " + typeName(value.type()) + " = " + literal(value) + "; ";
    }

    /** These types have no order, so they are grouped by their bytes. */
    @Override
    public String groupable(Column column) {
        return column.nativeType().matches("xml|geography|geometry")
                ? cast(column.quoted(), SqlType.of(SqlType.Kind.BINARY))
                : column.quoted();
    }

    @Override
    public List<String> exact(String expression, SqlType type) {
        return switch (type.kind()) {
            // = pads with spaces, even under a binary collation, and pads bytes with zeros.
            case TEXT, JSON -> {
                String unicode = asUnicode(expression, type);
                yield List.of(unicode + BINARY_COLLATION, "datalength(" + unicode + ")");
            }
            case BINARY -> List.of(expression, "datalength(" + expression + ")");
            case OTHER -> List.of("cast(" + expression + " as varbinary(max))");
            default -> List.of(expression);
        };
    }

    /**
     * Collating a varchar would lose the characters of another code page. One more character than the type has keeps a
     * longer value from being cut to an equal one.
     */
    private String asUnicode(String expression, SqlType type) {
        return cast(expression, SqlType.text(type.size() == 0 ? 0 : type.size() + 1));
    }

    /** The collation decides what lower does: a Turkish one has another I, and those before version 100 lack letters. */
    @Override
    public String loose(String expression, SqlType type) {
        return "lower(rtrim(" + asUnicode(expression, type) + ") collate Latin1_General_100_BIN2)";
    }

    @Override
    public String equal(String indexed, String other, SqlType type) {
        // No index has the binary collation, so the loose comparison finds the row and the exact one confirms it.
        return (type.isText() ? indexed + " = " + other + " collate database_default and " : "")
                + sameParts(indexed, other, type);
    }

    @Override
    public String differs(String one, String other, SqlType type) {
        String offsets = type.is(SqlType.Kind.TIMESTAMPTZ)
                ? " and datepart(tzoffset, %s) = datepart(tzoffset, %s)".formatted(one, other)
                : "";
        return "case when (%s is null and %s is null) or (%s) then 0 else 1 end = 1"
                .formatted(one, other, sameParts(withoutImage(one, type), withoutImage(other, type), type) + offsets);
    }

    /** A binary value may be an {@code image}, which can be neither compared nor converted to text. */
    private String withoutImage(String expression, SqlType type) {
        return type.is(SqlType.Kind.BINARY) ? cast(expression, type) : expression;
    }

    private String sameParts(String one, String other, SqlType type) {
        List<String> ones = exact(one, type);
        List<String> others = exact(other, type);
        return IntStream.range(0, ones.size())
                .mapToObj(i -> ones.get(i) + " = " + others.get(i))
                .collect(joining(" and "));
    }

    @Override
    public String update(TableName table, Map<String, String> assignments, String from, String condition) {
        return "update d set " + assignments(table, assignments) + " from " + table.quoted() + " d"
                + (from.isEmpty() ? "" : ", " + from) + " where " + condition;
    }

    @Override
    public String delete(String table, String condition) {
        return "delete d from " + table + " d where " + condition;
    }

    @Override
    public String fits(String expression, Column from, Column to) {
        String stored = tryCast(expression, from, to);
        if (to.type().isText() && from.type().isText()) {
            String wide = cast(expression, SqlType.TEXT);
            // The stop makes len count trailing spaces, and the collation makes it count UTF-16 units.
            String length = to.type().size() == 0
                    ? "1 = 1"
                    : "len((" + wide + " + N'.')" + BINARY_COLLATION + ") <= "
                            + (to.type().size() + 1);
            // varchar turns what its code page lacks into ? or a lookalike, and cuts what needs too many bytes.
            return SqlServerTypes.hasCodePage(to)
                    ? length + " and " + cast(stored, SqlType.TEXT) + BINARY_COLLATION + " = " + wide + BINARY_COLLATION
                    : length;
        }
        String same = sameParts(tryCast(stored, to, from), withoutImage(expression, from.type()), from.type());
        // A datetime's .263 widens to .2633333, but it reads as .263.
        return to.nativeType().equals("datetime")
                ? "(" + same + " or cast(" + stored + " as datetime2(3)) = " + expression + ")"
                : same;
    }

    @Override
    public String inDefaultCollation(String expression, SqlType type) {
        // Collating a varchar would lose the characters of another code page.
        return type.isText() ? cast(expression, type) + " collate database_default" : expression;
    }

    @Override
    public String inUtc(String expression, SqlType type) {
        // A cast alone would drop the offset.
        return cast(
                type.is(SqlType.Kind.TIMESTAMPTZ) ? "switchoffset(" + expression + ", '+00:00')" : expression,
                SqlType.TIMESTAMP);
    }

    @Override
    public String tryCast(String expression, Column from, Column to) {

        if (!to.type().isText()) {
            return "try_cast(" + expression + " as " + to.nativeType() + ")";
        }
        // Text is cut rather than refused. It takes the code page of the value, which need not be the column's.
        String collate = SqlServerTypes.collation(to).map(" collate "::concat).orElse("");
        return "cast(" + cast(expression, SqlType.TEXT) + collate + " as " + SqlServerTypes.withoutCollation(to) + ")";
    }

    @Override
    public String asWholeNumber(String expression, SqlType type) {
        return type.hasDate()
                ? "datediff_big(microsecond, " + cast("'1970-01-01'", SqlType.TIMESTAMP) + ", "
                        + inUtc(expression, type) + ")"
                : expression;
    }

    @Override
    public String asText(String expression, SqlType type) {
        String convert = "convert(nvarchar(max), " + withoutImage(expression, type) + ", ";
        // A plain cast would keep six digits of a float, two decimals of money, and the minutes of a datetime.
        return switch (type.kind()) {
            case DATE, TIMESTAMP, TIMESTAMPTZ -> convert + "121)";
            case BINARY -> convert + "1)";
            case REAL, DOUBLE -> convert + "3)";
            case DECIMAL -> cast(cast(expression, type), SqlType.TEXT);
            default -> cast(expression, SqlType.TEXT);
        };
    }

    @Override
    public String jsonObject(Map<String, String> expressions) {
        return expressions.entrySet().stream()
                .map(entry -> entry.getValue() + " as " + quote(entry.getKey().replace('.', '_')))
                .collect(joining(", ", "(select ", " for json path, without_array_wrapper, include_null_values)"));
    }

    @Override
    public String standardDeviation(String expression) {
        return "stdevp(" + expression + ")";
    }

    @Override
    public String count() {
        return "count_big(*)";
    }

    @Override
    public String first(long limit, String selectList, String fromAndClauses) {
        return "select top (" + limit + ") " + selectList + " from " + fromAndClauses;
    }

    @Override
    public String page(List<String> order, long offset, int limit) {
        return " order by " + (order.isEmpty() ? "(select null)" : String.join(", ", order)) + " offset " + offset
                + " rows fetch next " + limit + " rows only";
    }

    /** A null is lower than any value here. */
    @Override
    public String highestFirst(String expression) {
        return expression + " desc";
    }

    @Override
    public String lowestFirst(String expression) {
        return "case when %1$s is null then 1 else 0 end, %1$s".formatted(expression);
    }
}
