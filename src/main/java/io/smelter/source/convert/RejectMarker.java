package io.smelter.source.convert;

import static java.util.stream.Collectors.joining;

import io.smelter.source.Trace;
import io.smelter.warehouse.Column;
import io.smelter.warehouse.Dialect;
import io.smelter.warehouse.Query;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Collects the conditions that reject a row, and builds the SQL that marks each row with the first that it meets.
 *
 * <p>One {@code case} gives the number of that condition, and each trace column is chosen by the number. An engine that
 * {@linkplain Dialect#expandsAliases expands aliases} would copy all the conditions for each use of the number, so there
 * each trace column tests the conditions itself. Either way the SQL grows linearly with the conditions.
 */
public final class RejectMarker {
    /** Every component except the column is SQL. */
    private record Rejection(@Nullable String column, String condition, String reason, String value) {}

    private static final String CODE = Trace.PREFIX + "fault";
    private static final String IS_REJECTED = Trace.REASON + " is not null";
    private static final String UNSPECIFIED = "is faulty";

    private final Dialect dialect;
    private final List<Rejection> rejections = new ArrayList<>();

    /** The condition that a row is not to be tested. */
    private final String isExempt;

    public RejectMarker(Dialect dialect) {
        this.dialect = dialect;
        this.isExempt = IS_REJECTED;
    }

    /** Makes a marker that tests only the rows that meet a condition, which is never null. */
    public RejectMarker(Dialect dialect, String isCandidate) {
        this.dialect = dialect;
        this.isExempt = IS_REJECTED + " or not (" + isCandidate + ")";
    }

    public void add(@Nullable String column, String condition, String reason, String value) {
        rejections.add(new Rejection(column, condition, dialect.text(reason), value));
    }

    /** Rejects a value that would change if it were stored as the other type. */
    public void addDoesNotFit(String expression, Column from, Column to, String typeName) {
        add(
                to.name(),
                expression + " is not null and case when " + dialect.fits(expression, from, to)
                        + " then 0 else 1 end = 1",
                (to.type().isText() ? "does not fit " : "would be rounded, cut or out of range as ") + typeName,
                dialect.asText(expression, from.type()));
    }

    /**
     * Fills in the trace of the rejected rows. A row that was rejected earlier keeps its reason.
     *
     * @param selectList what to keep of the rows, besides the trace
     * @param record SQL for the whole row, as JSON
     */
    public Query mark(Query rows, String selectList, String record) {
        if (rejections.isEmpty()) {
            return rows.select(selectList + ", " + String.join(", ", Trace.ALL));
        }
        String code = IntStream.range(0, rejections.size())
                .mapToObj(i -> " when " + rejections.get(i).condition() + " then " + i)
                .collect(joining("", "case when " + isExempt + " then null", " end"));
        return rows.select("t.*, " + code + " as " + CODE)
                .select(String.join(
                        ", ",
                        selectList,
                        decoded(Trace.REASON, Rejection::reason),
                        decoded(
                                Trace.COLUMN,
                                rejection -> rejection.column() == null ? "null" : dialect.text(rejection.column())),
                        decoded(Trace.VALUE, Rejection::value),
                        "case when %s is null then %s else %s end as %2$s".formatted(CODE, Trace.RECORD, record),
                        Trace.FILE,
                        Trace.LINE,
                        Trace.DELETED));
    }

    boolean isEmpty() {
        return rejections.isEmpty();
    }

    /** Does as {@link #mark}, but gives a placeholder as the reason. The engine plans this in half the time. */
    Query flag(Query rows, String selectList) {
        String reason = rejections.stream()
                .map(rejection -> " when " + rejection.condition() + " then " + dialect.text(UNSPECIFIED))
                .collect(joining("", "case when " + isExempt + " then " + Trace.REASON, " end"));
        return rows.select(Trace.ALL.stream()
                .map(name -> name.equals(Trace.REASON) ? reason + " as " + name : name)
                .collect(joining(", ", selectList + ", ", "")));
    }

    private String decoded(String traceColumn, Function<Rejection, String> part) {
        boolean testsAgain = dialect.expandsAliases();
        String isUnmarked = testsAgain ? isExempt : CODE + " is null";
        // A row that is tested has no reason, column or value yet, so no else is needed.
        return IntStream.range(0, rejections.size())
                .mapToObj(i -> " when " + (testsAgain ? rejections.get(i).condition() : CODE + " = " + i) + " then "
                        + part.apply(rejections.get(i)))
                .collect(joining("", "case when " + isUnmarked + " then " + traceColumn, " end as " + traceColumn));
    }
}
