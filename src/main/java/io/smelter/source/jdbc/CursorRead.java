package io.smelter.source.jdbc;

import static io.smelter.error.Message.safe;
import static java.util.Objects.requireNonNull;

import io.smelter.error.ErrorCode;
import io.smelter.error.Failure;
import io.smelter.project.ColumnRule;
import io.smelter.project.Extract;
import io.smelter.source.Batch;
import io.smelter.source.Bounds;
import io.smelter.source.Extraction;
import io.smelter.source.Position;
import io.smelter.source.Range;
import io.smelter.sql.Names;
import io.smelter.sql.SqlType;
import io.smelter.sql.TypedValue;
import io.smelter.warehouse.Column;
import io.smelter.warehouse.Rows;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Reads a cursor's range. The source filters where it can, and may give more: the load filters again. */
record CursorRead(JdbcReadContext readContext, Extract.Cursor cursor, Map<String, TypedValue> params) {
    Extraction read() {
        Optional<SqlType> declared = readContext.rules().column(cursor.column()).map(ColumnRule::type);
        if (readContext.source().isProcedure()) {
            return unfiltered(
                    readContext.range(),
                    declared.filter(Bounds::canBeCursor)
                            .orElseThrow(() -> new Failure(
                                    ErrorCode.INVALID_CURSOR,
                                    "A procedure cannot be asked for its columns. Declare '{}' as a timestamp, date or whole number.",
                                    safe(cursor.column()))));
        }
        // Any value of the right type lets the source compile an expression of @watermark.
        BoundSql sample = BoundSql.of(
                readContext.source(),
                params,
                declared.filter(Bounds::canBeCursor)
                        .map(type -> Bounds.present(type, readContext.request().now())
                                .orElseGet(() -> Bounds.NONE.justBelow(type))));
        List<Column> columns = readContext.remote().describe(sample.query(), sample.params());
        Column column = cursorAmong(columns);
        Range range = readContext.rereadsFor(columns) ? new Range.All("") : readContext.range();
        if (readContext.remote().isSqlServer() && column.nativeType().matches("timestamp|rowversion")) {
            return byRowVersion(range, column);
        }
        SqlType own = TypeCoercingRows.isUnstatedDecimal(column) ? TypeCoercingRows.UNSTATED_DECIMAL : column.type();
        SqlType type = declared.orElse(own);
        if (!Bounds.canBeCursor(type)) {
            throw Bounds.notACursor(cursor, type);
        }
        boolean arrivesAsText =
                TypeCoercingRows.isUnstatedDecimal(column) && !TypeCoercingRows.isWithinUnstatedScale(type);
        if (arrivesAsText || (!type.equals(own) && !(type.isExactNumber() && own.isExactNumber()))) {
            // The source would order it as something else than it becomes.
            return unfiltered(range, type);
        }
        CursorQueries queries = new CursorQueries(readContext, params, column, type);
        Rows rows = queries.select(Bounds.ordinary(range, cursor, type));
        if (!type.holds(column.type())) {
            // Only the typed rows can tell which values are the cursor's.
            return probed(Extraction.of(readContext.receive(rows), range), range, queries);
        }
        MaxCursorRows highest =
                new MaxCursorRows(rows, column, readContext.request().now());
        Batch batch = readContext.receive(highest);
        Extraction read = Extraction.of(batch, range);
        return probed(highest.value().map(read::withHighestCursor).orElse(read), range, queries);
    }

    private static Extraction probed(Extraction extraction, Range range, CursorQueries queries) {
        return range instanceof Range.Since ? extraction.with(queries) : extraction;
    }

    private Column cursorAmong(List<Column> columns) {
        String name = readContext.rules().sourceName(cursor.column());
        return Column.find(columns, name)
                .orElseThrow(() -> new Failure(
                        ErrorCode.COLUMN_MISSING,
                        "The source has no column '{}' for the cursor. If it was renamed, map it with 'from'.{}",
                        safe(name),
                        safe(Names.hint(name, Column.names(columns)))));
    }

    private Extraction unfiltered(Range range, SqlType type) {
        BoundSql sql = BoundSql.of(
                readContext.source(),
                params,
                Optional.of(Bounds.of(range, cursor, type).justBelow(type)));
        return Extraction.of(readContext.receive(readContext.select(sql.query(), sql.params())), range);
    }

    /**
     * Reads up to the lowest active row version. An open transaction may hold versions below the highest committed one,
     * but none below that.
     */
    private Extraction byRowVersion(Range requested, Column column) {
        TrackedTable.requireOwnDatabase(readContext);
        SqlType type = column.type();
        TypedValue safe =
                new TypedValue(type, requireNonNull(readContext.remote().value("select min_active_rowversion()")));
        Range range = requested;
        if (requested instanceof Range.Since since
                && Bounds.compare(Bounds.position(type, since).value(), safe.value()) > 0) {
            readContext.warnOfFullRead("The source's row versions are below the watermark, as after a restore");
            range = new Range.All("");
        }
        Bounds bounds = Bounds.ordinary(range, cursor, type);
        CursorQueries queries = new CursorQueries(readContext, params, column, type);
        Rows rows =
                queries.select(range instanceof Range.Since ? new Bounds(bounds.lower(), Optional.of(safe)) : bounds);
        return probed(Extraction.of(readContext.receive(rows), range).upTo(Position.of(safe)), range, queries);
    }
}
