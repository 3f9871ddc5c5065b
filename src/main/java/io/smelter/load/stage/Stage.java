package io.smelter.load.stage;

import static io.smelter.error.Message.data;
import static io.smelter.error.Message.safe;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.smelter.control.history.Reject;
import io.smelter.control.history.Rejects;
import io.smelter.control.history.RowCounts;
import io.smelter.error.ErrorCode;
import io.smelter.error.Failure;
import io.smelter.error.Message;
import io.smelter.error.Place;
import io.smelter.error.PlacedFailure;
import io.smelter.load.context.StepReport;
import io.smelter.load.table.ColumnMapping;
import io.smelter.load.table.Duplicates;
import io.smelter.project.Limit;
import io.smelter.project.Table;
import io.smelter.source.Trace;
import io.smelter.sql.SqlType;
import io.smelter.sql.TypedValue;
import io.smelter.warehouse.Column;
import io.smelter.warehouse.Dialect;
import io.smelter.warehouse.Query;
import io.smelter.warehouse.Rows;
import io.smelter.warehouse.Session;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** A batch in a temporary table, each row with its verdict. */
public final class Stage {
    private static final int REASONS_SHOWN = 20;

    private record Tally(Verdict verdict, long rows, long keys) {}

    private final Session session;
    private final Table table;
    private final ColumnMapping mapping;
    private final Precedence precedence;
    private final @Nullable String name;
    private final Map<Verdict, Long> counts = new EnumMap<>(Verdict.class);
    private final Optional<ShardedRows> sharded;
    private Query rows;
    private @Nullable Query latestRows;
    private boolean hasDuplicateKeys;

    /** @param name the temporary table that has the verdicts; it may be null for rows with no key */
    Stage(
            Session session,
            ColumnMapping mapping,
            Precedence precedence,
            @Nullable String name,
            Query rows,
            Optional<ShardedRows> sharded) {
        this.sharded = sharded;
        this.session = session;
        this.table = mapping.table();
        this.mapping = mapping;
        this.precedence = precedence;
        this.name = name;
        this.rows = rows;
        for (Tally tally : countByVerdict(rows, mapping.key())) {
            counts.put(tally.verdict(), tally.rows());
            hasDuplicateKeys |= tally.verdict() == Verdict.ACCEPTED && tally.keys() < tally.rows();
        }
    }

    private List<Tally> countByVerdict(Query some, List<Column> key) {
        String count = session.dialect().count();
        String byVerdict = "group by " + Verdict.COLUMN;
        Query tallies = key.isEmpty()
                ? some.select("%s, %s as _sm_rows, %2$s as _sm_keys".formatted(Verdict.COLUMN, count), byVerdict)
                : some.select(
                                Verdict.COLUMN + ", " + count + " as _sm_rows",
                                byVerdict + ", "
                                        + mapping.keyComparison(session.dialect())
                                                .grouping(key))
                        .select(Verdict.COLUMN + ", sum(_sm_rows), " + count, byVerdict);
        return session.query(
                tallies.sql(), row -> new Tally(Verdict.of(row.getInt(1)), row.getLong(2), row.getLong(3)));
    }

    Precedence precedence() {
        return precedence;
    }

    /** Says whether accepted rows share a key. */
    boolean hasDuplicateKeys() {
        return hasDuplicateKeys;
    }

    /** Replaces the accepted rows of duplicate keys with the rows of a {@link Ranking}. */
    void applyRanking(Query ranked) {
        Dialect dialect = session.dialect();
        session.execute(dialect.delete(
                requireNonNull(name),
                "d.%s and exists (select 1 from %s where %s)"
                        .formatted(Verdict.ACCEPTED.condition(), ranked.from(), mapping.sameKey(dialect, "d", "t"))));
        if (sharded.isPresent()) {
            sharded.get().add(session, name, ranked);
        } else {
            rows = Query.of(rows.sql() + " union all " + ranked.sql());
            latestRows = latestRows == null ? null : Query.of(latestRows.sql() + " union all " + ranked.sql());
        }
        for (Tally tally : countByVerdict(ranked, List.of())) {
            counts.merge(Verdict.ACCEPTED, -tally.rows(), Long::sum);
            counts.merge(tally.verdict(), tally.rows(), Long::sum);
        }
    }

    public Query accepted() {
        return with(Verdict.ACCEPTED);
    }

    public Query with(Verdict... verdicts) {
        boolean mayBeInvalid = List.of(verdicts).contains(Verdict.REJECTED)
                || List.of(verdicts).contains(Verdict.FILTERED);
        return having(mayBeInvalid ? all() : placed(rows), verdicts);
    }

    /** Selects like {@link #with}, but leaves out the rows that a later file of their parent no longer has. */
    public Query latestWith(Verdict... verdicts) {
        return having(withNulls(latestRows == null ? rows : latestRows), verdicts);
    }

    /** Selects like {@link #latestWith}, for a join on the key. */
    public Query latestByKey(Verdict... verdicts) {
        return having(placed(latestRows == null ? rows : latestRows), verdicts);
    }

    void setLatestRows(Query latest) {
        latestRows = latest;
    }

    /** Selects rows for a join on the key. It may leave out those whose key has a null, since they match nothing. */
    public Query byKey(Verdict... verdicts) {
        return having(placed(rows), verdicts);
    }

    /** Selects the rows that {@link #byKey} leaves out, if it does. */
    public Optional<Query> notByKey(Verdict... verdicts) {
        return sharded.map(table -> having(table.unplaced(rows), verdicts));
    }

    /** Selects rows for a subquery that matches on just these columns, which need not be of the key. */
    public Query byColumns(List<Column> columns, Verdict... verdicts) {
        return sharded.map(ShardedRows::placement)
                .filter(placement -> placement.columnIn(columns).isEmpty())
                .map(placement -> placement.gathered(with(verdicts).select("distinct " + Column.list(columns))))
                .orElseGet(() -> byKey(verdicts));
    }

    private Query withNulls(Query stored) {
        return sharded.map(table -> table.withNulls(stored)).orElse(stored);
    }

    private Query placed(Query stored) {
        return sharded.map(table -> table.placed(stored)).orElse(stored);
    }

    private static Query having(Query some, Verdict... verdicts) {
        return some.select("*", Arrays.stream(verdicts).map(Verdict::condition).collect(joining(" or ", "where ", "")));
    }

    public long count(Verdict verdict) {
        return counts.getOrDefault(verdict, 0L);
    }

    public RowCounts notAccepted() {
        return RowCounts.notAccepted(
                count(Verdict.SUPERSEDED) + count(Verdict.TIED), count(Verdict.FILTERED), count(Verdict.REJECTED));
    }

    public long size() {
        return counts.values().stream().mapToLong(Long::longValue).sum();
    }

    public Query all() {
        return withNulls(rows);
    }

    /**
     * Gives the cursor's highest value. It ignores filtered rows, and rows that were rejected for their cursor value.
     *
     * @param asRead SQL for the column's value in the type that it was read as
     */
    public Optional<TypedValue> highest(Column column, String asRead, SqlType type, Optional<TypedValue> atMost) {
        String where = "where not (%s) and %s and not (%s and coalesce(%s, '') = %s)"
                        .formatted(
                                Verdict.FILTERED.condition(),
                                DeleteReason.isNotFilteredOut(),
                                Verdict.REJECTED.condition(),
                                Trace.COLUMN,
                                session.dialect().text(column.name()))
                + atMost.map(limit ->
                                " and " + asRead + " <= " + session.dialect().literal(limit))
                        .orElse("");
        try (Rows highest =
                session.stream(all().select("max(" + asRead + ")", where).sql())) {
            return Optional.ofNullable(requireNonNull(highest.next())[0]).map(value -> new TypedValue(type, value));
        }
    }

    /**
     * Stores the rejects, and fails if there are too many.
     *
     * @param counted how many of them have counted toward the limit in an earlier load
     */
    public void storeRejects(long runId, LongSupplier counted, StepReport report, Consumer<Message> warn) {
        long rejected = count(Verdict.REJECTED);
        if (rejected == 0) {
            return;
        }
        long read = size();
        Limit limit = table.safeguards().maxRejects();
        boolean tooMany =
                limit.isExceededBy(rejected, read) && limit.isExceededBy(rejected - counted.getAsLong(), read);
        boolean tooManyLocks = rejected > session.maxRowLocks();
        Rejects rejects = new Rejects(session);
        Query numbered = Rejects.numbered(
                with(Verdict.REJECTED),
                List.of(Trace.FILE, Trace.LINE, Trace.COLUMN, Trace.VALUE, Trace.REASON, Trace.RECORD));
        // Each stored reject holds a lock, so a load that is about to fail stores only those that it will keep.
        rejects.add(runId, table.name(), numbered, tooMany || tooManyLocks ? Rejects.KEPT_ON_ROLLBACK : rejected);
        report.rejected(rejects.reasons(numbered, REASONS_SHOWN));
        Reject first = rejects.page(runId, table.name(), 0, 1).get(0);
        Place place = first.file() == null || first.line() == null
                ? table.place()
                : new Place(first.file(), first.line().intValue());
        Message summary = Message.of(
                "{} {} of {} rows {} rejected (see etl.rejects)",
                describe(first),
                rejected,
                read,
                safe(rejected == 1 ? "was" : "were"));
        if (tooMany) {
            throw new PlacedFailure(
                    place,
                    ErrorCode.TOO_MANY_REJECTS,
                    "{}, and max_rejects is {}. Correct the data, or the rules in {}.",
                    summary,
                    safe(limit),
                    table.place());
        }
        if (tooManyLocks) {
            throw new PlacedFailure(
                    place,
                    ErrorCode.TOO_MANY_REJECTS,
                    "{}, and this warehouse stores at most {} for one load. Correct the data, or filter such rows out in {}.",
                    summary,
                    session.maxRowLocks(),
                    table.place());
        }
        warn.accept(Message.of("{}: {}.", place, summary));
    }

    /** Describes a reject. Its value is data, and so is what a reason for the whole row quotes, which may be a field's name. */
    private static Message describe(Reject reject) {
        String value = reject.value() == null ? null : Message.WITHHELD;
        String reason = reject.column() == null
                ? reject.reason().replaceFirst("(?s)'.*'", "'" + Message.WITHHELD + "'")
                : reject.reason();
        Reject withoutData =
                new Reject(reject.runId(), reject.file(), reject.line(), reject.column(), value, reason, null);
        return new Message(reject.describe(), withoutData.describe());
    }

    /** Fails on a duplicate key that has no winner. Rows that tie on an ordering column pass if they are identical. */
    public void requireOneRowPerKey() {
        if (count(Verdict.TIED) == 0) {
            return;
        }
        Dialect dialect = session.dialect();
        List<Column> identity = precedence.identity();
        Query candidates = with(Verdict.ACCEPTED, Verdict.TIED);
        if (precedence.byColumn() != null) {
            candidates = candidates.select(
                    Column.list(identity) + ", min(%1$s) as %1$s, min(%2$s) as %2$s".formatted(Trace.FILE, Trace.LINE),
                    "group by " + Duplicates.grouping(mapping.stageColumns(), dialect));
        }
        Query duplicates = candidates.select(
                mapping.keyComparison(dialect).values(identity)
                        + ", min(%1$s) as _sm_file1, max(%1$s) as _sm_file2, min(%2$s) as _sm_line1, max(%2$s) as _sm_line2"
                                .formatted(Trace.FILE, Trace.LINE),
                "group by " + mapping.keyComparison(dialect).grouping(identity) + " having count(*) > 1");
        try (Rows found = session.stream(dialect.first(1, "*", duplicates.from() + " order by _sm_line1"))) {
            found.toMaps(1).forEach(row -> {
                throw duplicateKeyError(row);
            });
        }
    }

    private Failure duplicateKeyError(Map<String, @Nullable Object> row) {
        Message key = Message.join(
                ", ",
                mapping.key().stream()
                        .map(column -> Message.of("{} = {}", safe(column.name()), data(row.get(column.name()))))
                        .toList());
        Object file = row.get("_sm_file1");
        Message place = safe(
                file == null
                        ? ""
                        : file.equals(row.get("_sm_file2"))
                                ? " (" + file + ", lines " + row.get("_sm_line1") + " and " + row.get("_sm_line2") + ")"
                                : " (in " + file + " and " + row.get("_sm_file2") + ")");
        return precedence.byColumn() == null
                ? new Failure(
                        ErrorCode.DUPLICATE_KEY,
                        "The key {} occurs more than once{}. Correct the data, or add latest_by to pick a winner.",
                        key,
                        place)
                : new Failure(
                        ErrorCode.DUPLICATE_KEY,
                        "Rows with the key {} differ but have the same {}{}, so none is the latest."
                                + " Correct the data, or choose a finer latest_by.",
                        key,
                        safe(precedence.byColumn()),
                        place);
    }
}
