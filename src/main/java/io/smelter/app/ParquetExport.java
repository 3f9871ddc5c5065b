package io.smelter.app;

import static java.util.stream.Collectors.joining;

import io.smelter.source.convert.IntakeTransfer;
import io.smelter.sql.SqlType;
import io.smelter.warehouse.Column;
import io.smelter.warehouse.Query;
import io.smelter.warehouse.Rows;
import io.smelter.warehouse.Session;
import io.smelter.warehouse.Warehouse;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/**
 * Writes a query's rows as Parquet. A DuckDB warehouse does so itself; another's rows are copied to the intake DuckDB
 * first.
 */
record ParquetExport(Warehouse warehouse, Session session) {

    void write(String select, Path file) {
        Optional<Session> separate = warehouse.separateIntake();
        if (separate.isEmpty()) {
            List<Column> columns = session.catalog().describe(Query.of(select));
            copy(session, "select " + selectList(columns, this::exact) + " from (" + select + ")", file);
            return;
        }
        // The transaction never commits, which is what drops the temporary table.
        try (Session intake = separate.get().begin();
                Rows rows = session.stream(select)) {
            List<Column> carried = IntakeTransfer.carried(rows.columns(), intake.dialect());
            String table = intake.catalog().createTemporary(carried);
            intake.bulkLoader().load(table, carried, rows);
            String values = selectList(rows.columns(), column -> restored(intake, table, column));
            copy(intake, "select " + values + " from " + table, file);
        }
    }

    private static String selectList(List<Column> columns, Function<Column, String> value) {
        return columns.stream()
                .map(column -> value.apply(column) + " as " + column.quoted())
                .collect(joining(", "));
    }

    /**
     * Casts a decimal to its declared type, because DuckDB would write a 128-bit integer, such as a sum, as a double.
     */
    private String exact(Column column) {
        return column.type().is(SqlType.Kind.DECIMAL)
                ? session.dialect().cast(column.quoted(), column.type())
                : column.quoted();
    }

    /**
     * Casts a time back from the text that it was copied as, unless a value has more digits than microseconds can hold.
     */
    private static String restored(Session intake, String table, Column column) {
        boolean fits = column.type().hasTime()
                && !intake.exists(
                        Query.allOf(table).select("*", "where regexp_matches(" + column.quoted() + ", '\\.\\d{7}')"));
        return fits ? intake.dialect().cast(column.quoted(), column.type()) : column.quoted();
    }

    private static void copy(Session duckDb, String select, Path file) {
        duckDb.execute("copy (" + select + ") to " + duckDb.dialect().text(file.toString())
                + " (format parquet, use_tmp_file false)");
    }
}
