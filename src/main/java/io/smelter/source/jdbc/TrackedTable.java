package io.smelter.source.jdbc;

import static io.smelter.error.Message.safe;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.mapping;
import static java.util.stream.Collectors.toList;

import io.smelter.error.ErrorCode;
import io.smelter.error.Failure;
import io.smelter.source.Extraction;
import io.smelter.source.Position;
import io.smelter.sql.TypedValue;
import io.smelter.warehouse.Column;
import io.smelter.warehouse.Query;
import io.smelter.warehouse.Rows;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** A table whose changes SQL Server keeps a record of. */
final class TrackedTable {
    private static final String UNIQUE_KEYS = "select i.index_id, c.name from sys.indexes i"
            + " join sys.index_columns k on k.object_id = i.object_id and k.index_id = i.index_id"
            + " join sys.columns c on c.object_id = k.object_id and c.column_id = k.column_id"
            + " where i.object_id = object_id(?) and k.key_ordinal > 0 and i.is_unique = 1 and i.has_filter = 0 and i.is_disabled = 0";

    private final JdbcReadContext readContext;
    private final String name;
    private final List<Column> columns;

    TrackedTable(JdbcReadContext readContext) {
        requireOwnDatabase(readContext);
        this.readContext = readContext;
        this.name = readContext.source().sql().text().toString();
        this.columns = readContext.remote().describe(Query.allOf(name), List.of());
    }

    /** Versions and log positions are those of the connection's database, and mean nothing in another. */
    static void requireOwnDatabase(JdbcReadContext readContext) {
        readContext.source().sql().text().mentions().stream()
                .filter(mention ->
                        mention.isRowSource() || !readContext.source().isQuery())
                .flatMap(mention -> Stream.ofNullable(mention.database()))
                .filter(database -> !database.equalsIgnoreCase(
                        String.valueOf(readContext.remote().value("select db_name()"))))
                .findFirst()
                .ifPresent(database -> {
                    throw new Failure(
                            ErrorCode.CHANGE_FEED_UNAVAILABLE,
                            "Changes can be followed only in the connection's own database. Use a connection with databaseName={}.",
                            safe(database));
                });
    }

    String name() {
        return name;
    }

    List<Column> columns() {
        return columns;
    }

    /** The source's names for the columns of the definition's key. */
    List<String> key() {
        return readContext.rules().key().stream()
                .map(readContext.rules()::sourceName)
                .toList();
    }

    Collection<List<String>> uniqueKeys() {
        return keys(UNIQUE_KEYS);
    }

    Optional<List<String>> primaryKey() {
        return keys(UNIQUE_KEYS + " and i.is_primary_key = 1").stream().findFirst();
    }

    private Collection<List<String>> keys(String sql) {
        return readContext.remote().read(sql, name).stream()
                .collect(groupingBy(
                        row -> requireNonNull(row.get(0)), mapping(row -> String.valueOf(row.get(1)), toList())))
                .values();
    }

    Extraction snapshot(List<Column> wanted, TypedValue position) {
        Rows rows = readContext.select(Query.of("select " + Column.list(wanted) + " from " + name), List.of());
        return Extraction.of(readContext.receive(rows), Extraction.Scope.COMPLETE)
                .upTo(Position.of(position));
    }

    Extraction changes(ChangeRows rows, TypedValue position) {
        return Extraction.of(readContext.receive(rows), Extraction.Scope.CHANGES)
                .upTo(Position.of(position));
    }
}
