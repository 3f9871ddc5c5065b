package io.smelter.warehouse.postgres;

import static java.util.stream.Collectors.joining;

import io.smelter.sql.Engine;
import io.smelter.sql.Names;
import io.smelter.sql.SqlType;
import io.smelter.sql.TableName;
import io.smelter.sql.TypedValue;
import io.smelter.warehouse.BulkLoader;
import io.smelter.warehouse.Capabilities;
import io.smelter.warehouse.Catalog;
import io.smelter.warehouse.Column;
import io.smelter.warehouse.Dialect;
import io.smelter.warehouse.ErrorClassifier;
import io.smelter.warehouse.InlineValues;
import io.smelter.warehouse.Session;
import java.nio.file.Path;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Types;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import org.jspecify.annotations.Nullable;

/** PostgreSQL's SQL, for version 15 and later. */
public final class PostgresDialect implements Dialect {
    private static final Capabilities CAPABILITIES = new Capabilities(
            6,
            true,
            false,
            false,
            OptionalInt.of(63),
            Types.OTHER,
            Optional.of("org.quartz.impl.jdbcjobstore.PostgreSQLDelegate"));

    private final StoredNames names = new StoredNames();
    private final ScratchFiles scratch;
    private final boolean hasCitus;

    /** Takes the folder for rows on their way to the server; null stands for the system's temporary one. */
    public PostgresDialect(@Nullable Path scratch) {
        this(scratch, false);
    }

    PostgresDialect(@Nullable Path scratch, boolean hasCitus) {
        this.scratch = new ScratchFiles(scratch);
        this.hasCitus = hasCitus;
    }

    /** Shows each NUL as the symbol for it. Rows that have one are rejected, so this serves only rejects and messages. */
    static String withoutNul(String text) {
        return text.replace('\0', '␀');
    }

    @Override
    public Engine engine() {
        return Engine.POSTGRES;
    }

    @Override
    public Capabilities capabilities() {
        return CAPABILITIES;
    }

    @Override
    public ErrorClassifier errors() {
        return new PostgresErrors(hasCitus);
    }

    @Override
    public Catalog catalog(Session session) {
        return hasCitus
                ? new CitusCatalog(session, names, scratch)
                : new PostgresCatalog(session, names, new DroppedObjects(session, scratch, session::execute));
    }

    @Override
    public BulkLoader bulkLoader(Session session) {
        return new CopyLoader(session, scratch);
    }

    @Override
    public String quote(TableName table) {
        return Names.quote(names.of(table.schema())) + "." + Names.quote(names.of(table.schema(), table.table()));
    }

    @Override
    public String quote(TableName table, String column) {
        return Names.quote(names.of(table.schema(), table.table(), column));
    }

    @Override
    public String typeName(SqlType type) {
        return PostgresTypes.name(type);
    }

    @Override
    public List<Column> columns(ResultSetMetaData result) throws SQLException {
        return PostgresTypes.columns(result);
    }

    @Override
    public String text(String value) {
        return "'" + withoutNul(value).replace("'", "''") + "'";
    }

    @Override
    public String literal(TypedValue value) {
        return value.value() instanceof byte[] bytes
                ? "decode('" + HexFormat.of().formatHex(bytes) + "', 'hex')"
                : cast(text(value.toString()), value.type());
    }

    @Override
    public String truth(boolean value) {
        return String.valueOf(value);
    }

    @Override
    public String tryCast(String expression, Column from, Column to) {
        return PostgresCasts.tryCast(expression, from, to);
    }

    @Override
    public String fits(String expression, Column from, Column to) {
        return PostgresCasts.fits(expression, from, to);
    }

    @Override
    public String asWholeNumber(String expression, SqlType type) {
        return type.hasDate()
                ? "case when isfinite(%1$s) then cast(extract(epoch from %1$s) * 1000000 as bigint) end"
                        .formatted(expression)
                : expression;
    }

    /** Uses a row, because {@code json_build_object} takes only fifty members. */
    @Override
    public String jsonObject(Map<String, String> expressions) {
        return expressions.entrySet().stream()
                .map(entry -> entry.getValue() + " as " + Names.quote(entry.getKey()))
                .collect(joining(", ", "(select cast(row_to_json(_sm_row) as text) from (select ", ") _sm_row)"));
    }

    /** Compares by its text a value whose type may have no {@code =}, as {@code json} and {@code point} have none. */
    private String comparable(String expression, SqlType type) {
        return type.is(SqlType.Kind.JSON) || type.is(SqlType.Kind.OTHER) ? asText(expression, type) : expression;
    }

    @Override
    public String groupable(Column column) {
        return comparable(column.quoted(), column.type());
    }

    @Override
    public List<String> exact(String expression, SqlType type) {
        return List.of(comparable(expression, type));
    }

    @Override
    public String equal(String indexed, String other, SqlType type) {
        return comparable(indexed, type) + " = " + comparable(other, type);
    }

    @Override
    public String differs(String one, String other, SqlType type) {
        return Dialect.super.differs(comparable(one, type), comparable(other, type), type);
    }

    /** Writes the values in, since that lets a NUL in a message be replaced, and costs this server nothing. */
    @Override
    public Optional<String> withValues(String sql, List<@Nullable Object> params) {
        return Optional.of(InlineValues.of(sql, params, this));
    }
}
