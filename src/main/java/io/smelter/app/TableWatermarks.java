package io.smelter.app;

import io.smelter.control.state.Watermark;
import io.smelter.control.state.Watermarks;
import io.smelter.error.ErrorCode;
import io.smelter.error.Failure;
import io.smelter.error.RequestException;
import io.smelter.project.ColumnRule;
import io.smelter.project.Table;
import io.smelter.run.Runner;
import io.smelter.run.plan.Projects;
import io.smelter.source.Bounds;
import io.smelter.source.Range;
import io.smelter.sql.SqlType;
import io.smelter.sql.TypedValue;
import io.smelter.warehouse.Column;
import io.smelter.warehouse.Session;
import io.smelter.warehouse.Warehouse;
import java.time.Clock;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Reads, moves and resets watermarks. */
public final class TableWatermarks {
    private static final int MOVES_SHOWN = 50;

    /**
     * A table's watermark.
     *
     * @param cursor a column, or the change feed
     * @param value absent if the next load reads everything
     * @param moves the latest, newest first
     */
    public record View(
            String table,
            String cursor,
            @Nullable String type,
            @Nullable String value,
            List<Watermarks.Move> moves) {}

    private final Warehouse warehouse;
    private final Projects projects;
    private final Runner runner;
    private final Clock clock;

    TableWatermarks(Warehouse warehouse, Projects projects, Runner runner, Clock clock) {
        this.warehouse = warehouse;
        this.projects = projects;
        this.runner = runner;
        this.clock = clock;
    }

    public View get(String name) {
        Table table = Tables.find(projects.current(), name);
        return warehouse.read(session -> view(session, table));
    }

    /** Moves the watermark. The next load reads from there, less the lookback. */
    public View move(String name, String value, @Nullable String caller) {
        Table table = Tables.find(projects.current(), name);
        return change(table, caller, session -> Optional.of(checked(session, table, value)));
    }

    /** Removes the watermark, so that the next load reads everything. */
    public View reset(String name, @Nullable String caller) {
        return change(Tables.find(projects.current(), name), caller, session -> Optional.empty());
    }

    private View change(Table table, @Nullable String caller, Function<Session, Optional<Watermark>> to) {
        cursorOf(table);
        return runner.whileNotLoading(table.name(), session -> {
            new Watermarks(session).move(table.target(), to.apply(session), null, caller, clock.instant());
            return view(session, table);
        });
    }

    private Watermark checked(Session session, Table table, String value) {
        String cursor = cursorOf(table);
        SqlType type = current(session, table)
                .map(Watermark::type)
                .map(SqlType::parse)
                .or(() -> table.rules().column(cursor).map(ColumnRule::type))
                .or(() -> session.catalog()
                        .table(table.target())
                        .flatMap(stored -> stored.column(cursor))
                        .map(Column::type))
                .orElseThrow(() -> new RequestException(
                        ErrorCode.CONFLICT,
                        "The cursor's type is not known yet. Load " + table.name() + " once, or declare the type."));
        try {
            TypedValue position = Bounds.position(type, new Range.Since(value));
            if (Bounds.present(type, clock.instant())
                    .filter(now -> Bounds.compare(position.value(), now.value()) > 0)
                    .isPresent()) {
                throw RequestException.invalid(
                        value + " is in the future (in UTC), so the rows until then would never be read.");
            }
            return Watermark.of(cursor, position);
        } catch (Failure e) {
            throw RequestException.invalid(e.getMessage());
        }
    }

    private static Optional<Watermark> current(Session session, Table table) {
        return new Watermarks(session)
                .find(table.target())
                .filter(mark -> mark.cursor().equals(cursorOf(table)));
    }

    private static View view(Session session, Table table) {
        String cursor = cursorOf(table);
        Optional<Watermark> watermark = current(session, table);
        return new View(
                table.name().key(),
                cursor,
                watermark.map(Watermark::type).orElse(null),
                watermark.map(Watermark::value).orElse(null),
                new Watermarks(session).moves(table.target(), MOVES_SHOWN));
    }

    private static String cursorOf(Table table) {
        return table.extract()
                .watermarkOf()
                .orElseThrow(() -> RequestException.notFound(
                        table.name() + " has no watermark: it reads by no cursor, CDC or change tracking."));
    }
}
