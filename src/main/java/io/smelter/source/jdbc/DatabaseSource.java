package io.smelter.source.jdbc;

import static io.smelter.sql.Names.fold;
import static java.util.Objects.requireNonNull;

import io.smelter.project.ColumnRule;
import io.smelter.project.Extract;
import io.smelter.project.Rules;
import io.smelter.project.Source;
import io.smelter.source.Batch;
import io.smelter.source.Bounds;
import io.smelter.source.Extraction;
import io.smelter.source.Range;
import io.smelter.source.Sources;
import io.smelter.source.SqlBinder;
import io.smelter.source.Untried;
import io.smelter.source.Workspace;
import io.smelter.sql.Names;
import io.smelter.sql.SqlText;
import io.smelter.sql.SqlType;
import io.smelter.sql.TypedValue;
import io.smelter.warehouse.Column;
import io.smelter.warehouse.Dialect;
import io.smelter.warehouse.Failure;
import io.smelter.warehouse.Query;
import io.smelter.warehouse.Rows;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads a table or a query of another database, leaving the cursor's filter to that database. */
public final class DatabaseSource {
    private final Source.Database source;
    private final Sources.Request request;
    private final Rules rules;
    private final Map<String, TypedValue> params;
    private final Remote remote;
    private final Workspace workspace;

    /** SQL with a ? for each of these. */
    private record Bound(Query query, List<Object> params) {}

    private DatabaseSource(
            Source.Database source,
            Sources.Request request,
            Map<String, TypedValue> params,
            Remote remote,
            Workspace workspace) {
        this.source = source;
        this.request = request;
        this.rules = request.table().rules();
        this.params = params;
        this.remote = remote;
        this.workspace = workspace;
    }

    public static Extraction read(
            Source.Database source, Sources.Request request, Map<String, TypedValue> params, Workspace workspace) {
        try (Remote remote = Remote.open(source.connection(), workspace)) {
            Extract extract = request.table().extract();
            if (extract instanceof Extract.Cdc cdc) {
                return new ChangeDataCapture(
                                remote, source.sql().text().toString(), cdc.captureInstance(), request, workspace)
                        .read();
            }
            if (extract instanceof Extract.ChangeTracking) {
                return new ChangeTracking(remote, source.sql().text().toString(), request, workspace).read();
            }
            DatabaseSource reader = new DatabaseSource(source, request, params, remote, workspace);
            return extract instanceof Extract.Cursor cursor
                    ? reader.byCursor(cursor)
                    : reader.unfiltered(reader.select(null));
        } catch (Failure e) {
            throw SqlBinder.at(source.sql().place(), e);
        }
    }

    private Extraction unfiltered(Bound select) {
        return Extraction.of(
                Arrival.receive(rows(select, Optional.empty()), rules, remote, workspace),
                request.range(),
                Optional.empty());
    }

    private Extraction byCursor(Extract.Cursor cursor) {
        Optional<SqlType> declared = rules.column(cursor.column()).map(ColumnRule::type);
        if (!canBeFiltered()) {
            // A procedure's rows are filtered once they have arrived.
            SqlType type = declared.orElseThrow(() -> new Failure(
                    "A procedure cannot be asked for its columns. Declare the type of '" + cursor.column() + "'."));
            return unfiltered(select(Bounds.of(request.range(), cursor, type).justBelow(type)));
        }
        Column column = cursorColumn(cursor);
        SqlType type = column.type();
        if (remote.isSqlServer() && column.nativeType().matches("timestamp|rowversion")) {
            return byRowVersion(cursor, column);
        }
        if (!Bounds.canBeCursor(type)
                || declared.filter(wanted -> !wanted.equals(type) && !(wanted.isExactNumber() && type.isExactNumber()))
                        .isPresent()) {
            // The source would order it as something else than it becomes.
            SqlType wanted = declared.filter(Bounds::canBeCursor).orElseThrow(() -> Bounds.notACursor(cursor, type));
            return unfiltered(select(Bounds.of(request.range(), cursor, wanted).justBelow(wanted)));
        }
        Bounds bounds = Bounds.of(request.range(), cursor, type);
        Highest highest = new Highest(filtered(bounds, column), column, Bounds.present(type, request.now()));
        Batch batch = Arrival.receive(highest, rules, remote, workspace);
        return Extraction.of(batch, request.range(), highest.value().map(value -> new TypedValue(type, value)));
    }

    /** A transaction that is still open may hold versions below the highest committed one, but none below this. */
    private Extraction byRowVersion(Extract.Cursor cursor, Column column) {
        TypedValue safe = new TypedValue(
                column.type(),
                requireNonNull(
                        remote.read("select min_active_rowversion()").get(0).get(0)));
        Bounds bounds = Bounds.of(request.range(), cursor, column.type());
        Rows rows = filtered(
                request.range() instanceof Range.Since ? new Bounds(bounds.lower(), Optional.of(safe)) : bounds,
                column);
        return Extraction.of(Arrival.receive(rows, rules, remote, workspace), request.range(), Optional.of(safe));
    }

    private Column cursorColumn(Extract.Cursor cursor) {
        Bound select = select(null);
        List<Column> columns =
                remote.describe(select.query().select("*", "where 1 = 0").sql(), select.params());
        String name = rules.sourceName(cursor.column());
        return Column.find(columns, name)
                .orElseThrow(() -> new Failure(
                        "The source has no column '" + name + "' for the cursor. If it was renamed, map it with 'from'."
                                + Names.hint(name, Column.names(columns))));
    }

    private Rows filtered(Bounds bounds, Column column) {
        Bound select = select(bounds.justBelow(column.type()));
        List<Object> values = new ArrayList<>(select.params());
        Optional<String> condition = bounds.condition(remote.quote(column.name()), value -> {
            values.add(value.value());
            // A datetime widens to a value that its own watermark would not equal.
            return column.nativeType().matches("(small)?datetime") && remote.isSqlServer()
                    ? "cast(? as " + column.nativeType() + ")"
                    : "?";
        });
        return rows(new Bound(select.query(), values), condition);
    }

    private Rows rows(Bound select, Optional<String> condition) {
        if (request.range() instanceof Range.None) {
            if (!canBeFiltered()) {
                throw new Untried("calls a procedure, which cannot be tried without running it");
            }
            return remote.select(select.query().select("*", "where 1 = 0").sql(), select.params());
        }
        return remote.select(
                condition
                        .map(where ->
                                select.query().select("*", "where " + where).sql())
                        .orElse(select.query().sql()),
                select.params());
    }

    private boolean canBeFiltered() {
        return !source.isQuery() || source.sql().text().isQuery();
    }

    /** Without a value, {@code @watermark} is null, which is enough to learn the columns. */
    private Bound select(@Nullable TypedValue watermark) {
        SqlText sql = source.sql().text();
        if (!source.isQuery()) {
            return new Bound(Query.allOf(sql.toString()), List.of());
        }
        Map<String, TypedValue> values = new HashMap<>(params);
        Optional.ofNullable(watermark).ifPresent(value -> values.put(Source.Database.WATERMARK, value));
        Dialect dialect = Dialect.of(source.connection().engine());
        if (remote.isSqlServer() && !sql.isQuery()) {
            return new Bound(Query.of(dialect.bindScript(sql, values)), List.of());
        }
        Map<String, String> markers = new HashMap<>(Map.of(Source.Database.WATERMARK, "null"));
        values.keySet().forEach(name -> markers.put(name, "?"));
        List<Object> bound = sql.params().stream()
                .flatMap(use -> Stream.ofNullable(values.get(fold(use.text()))))
                .map(TypedValue::value)
                .toList();
        return new Bound(dialect.embed(sql.withParams(markers)), bound);
    }

    /** Passes rows on, noting the highest cursor value that is not in the future, at the source's own precision. */
    private static final class Highest implements Rows {
        private final Rows rows;
        private final int index;
        private final @Nullable Object present;
        private @Nullable Object highest;

        Highest(Rows rows, Column cursor, Optional<TypedValue> present) {
            this.rows = rows;
            this.index = Column.names(rows.columns()).indexOf(cursor.name());
            this.present = present.map(TypedValue::value).orElse(null);
        }

        Optional<Object> value() {
            return Optional.ofNullable(highest);
        }

        @Override
        public List<Column> columns() {
            return rows.columns();
        }

        @Override
        public @Nullable Object @Nullable [] next() {
            @Nullable Object[] row = rows.next();
            Object value = row == null ? null : row[index];
            if (value != null
                    && (highest == null || Bounds.compare(value, highest) > 0)
                    && (present == null || Bounds.compare(value, present) <= 0)) {
                highest = value;
            }
            return row;
        }

        @Override
        public void close() {
            rows.close();
        }
    }
}
