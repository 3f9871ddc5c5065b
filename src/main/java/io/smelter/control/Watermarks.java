package io.smelter.control;

import static java.util.Objects.requireNonNull;

import io.smelter.sql.TableName;
import io.smelter.warehouse.Session;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** {@code etl.watermarks}, and the record of their moves. */
public record Watermarks(Session session) {

    /**
     * One change of a watermark; null stands for none.
     *
     * @param runId absent if a person moved it
     */
    public record Move(
            @Nullable String from,
            @Nullable String to,
            @Nullable Long runId,
            Instant movedAt) {}

    public Optional<Watermark> find(TableName target) {
        return session.first(
                "select cursor_name, value_type, value from etl.watermarks where target = ?",
                row -> new Watermark(row.getString(1), row.getString(2), row.getString(3)),
                target.key());
    }

    /** Sets or removes it, and records that, unless it is so already. */
    public void move(TableName target, Optional<Watermark> to, @Nullable Long runId, Instant now) {
        Optional<Watermark> from = find(target);
        if (from.equals(to)) {
            return;
        }
        session.execute("delete from etl.watermarks where target = ?", target.key());
        to.ifPresent(mark -> session.execute(
                "insert into etl.watermarks values (?, ?, ?, ?)",
                target.key(),
                mark.cursor(),
                mark.type(),
                mark.value()));
        session.execute(
                "insert into etl.watermark_moves values (?, ?, ?, " + runId + ", ?)",
                target.key(),
                from.map(Watermark::value).orElse(null),
                to.map(Watermark::value).orElse(null),
                now);
    }

    /** Newest first. */
    public List<Move> moves(TableName target, int limit) {
        return session.query(
                session.dialect().first(limit, "*", "etl.watermark_moves where target = ? order by moved_at desc"),
                row -> new Move(
                        row.getString("from_value"),
                        row.getString("to_value"),
                        Columns.number(row, "run_id"),
                        requireNonNull(Columns.instant(row, "moved_at"))),
                target.key());
    }
}
