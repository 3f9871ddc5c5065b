package io.smelter.control.state;

import static java.util.Objects.requireNonNull;

import io.smelter.control.Columns;
import io.smelter.sql.SqlType;
import io.smelter.sql.TableName;
import io.smelter.warehouse.Session;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** {@code etl.watermarks}, and the record of their moves. */
public record Watermarks(Session session) {

    /**
     * One change of a watermark; null stands for none.
     *
     * @param runId absent if a person moved it
     * @param movedBy the name of that person's token
     */
    public record Move(
            @Nullable String from,
            @Nullable String to,
            @Nullable Long runId,
            @Nullable String movedBy,
            Instant movedAt) {}

    public Optional<Watermark> find(TableName target) {
        return session.first(
                "select cursor_name, value_type, value from etl.watermarks where target = ?",
                Watermarks::watermark,
                target.key());
    }

    /** By target in lower case. */
    public Map<String, Watermark> all() {
        return session
                .query("select * from etl.watermarks", row -> Map.entry(row.getString("target"), watermark(row)))
                .stream()
                .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue));
    }

    private static Watermark watermark(ResultSet row) throws SQLException {
        return new Watermark(row.getString("cursor_name"), row.getString("value_type"), row.getString("value"));
    }

    /** Sets or removes it, and records that, unless it is so already. It reads nothing, so it can be sent with a load's commit. */
    public void move(
            TableName target, Optional<Watermark> to, @Nullable Long runId, @Nullable String caller, Instant now) {
        String stored =
                " from etl.watermarks where target = " + session.dialect().text(target.key());
        String moves = to.map(mark -> "not exists (select 1" + stored + has("cursor_name", mark.cursor())
                        + has("value_type", mark.type()) + has("value", mark.value()) + ")")
                .orElse("exists (select 1" + stored + ")");
        session.execute(
                "insert into etl.watermark_moves select ?, (select value" + stored + "), ?, " + runId + ", ?, ? where "
                        + moves,
                target.key(),
                to.map(Watermark::value).orElse(null),
                caller,
                now);
        session.execute("delete" + stored);
        to.ifPresent(mark -> session.execute(
                "insert into etl.watermarks values (?, ?, ?, ?)",
                target.key(),
                mark.cursor(),
                mark.type(),
                mark.value()));
    }

    private String has(String column, String text) {
        return " and " + session.dialect().equal(column, session.dialect().text(text), SqlType.TEXT);
    }

    /** Newest first. */
    public List<Move> moves(TableName target, int limit) {
        return session.query(
                session.dialect().first(limit, "*", "etl.watermark_moves where target = ? order by moved_at desc"),
                Watermarks::move,
                target.key());
    }

    /** Those that people made after this moment, oldest first. */
    public List<Move> movesByHand(TableName target, Instant after) {
        return session.query(
                "select * from etl.watermark_moves where target = ? and run_id is null and moved_at > ? order by moved_at",
                Watermarks::move,
                target.key(),
                after);
    }

    private static Move move(ResultSet row) throws SQLException {
        return new Move(
                row.getString("from_value"),
                row.getString("to_value"),
                Columns.number(row, "run_id"),
                row.getString("moved_by"),
                requireNonNull(Columns.instant(row, "moved_at")));
    }
}
