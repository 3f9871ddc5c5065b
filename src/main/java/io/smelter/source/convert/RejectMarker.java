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

/** The ways in which a row can be rejected, in order. A row is rejected for the first that applies. */
public final class RejectMarker {
    /** All but the column are SQL. */
    private record Fault(@Nullable String column, String condition, String reason, String value) {}

    private static final String CODE = Trace.PREFIX + "fault";
    private static final String UNSPECIFIED = "is faulty";

    private final Dialect dialect;
    private final List<Fault> faults = new ArrayList<>();

    public RejectMarker(Dialect dialect) {
        this.dialect = dialect;
    }

    public void add(@Nullable String column, String condition, String reason, String value) {
        faults.add(new Fault(column, condition, dialect.text(reason), value));
    }

    /** A fault of a value that would not survive being stored as another type. */
    public void addDoesNotFit(String expression, Column from, Column to, String typeName) {
        add(
                to.name(),
                expression + " is not null and case when " + dialect.fits(expression, from, to)
                        + " then 0 else 1 end = 1",
                (to.type().isText() ? "does not fit " : "would be rounded, cut or out of range as ") + typeName,
                dialect.asText(expression, from.type()));
    }

    /**
     * The rows with their trace brought up to date. A row that was flawed before keeps its reason.
     *
     * @param selectList what to keep of the rows, besides the trace
     * @param record SQL for the whole row, as JSON
     */
    public Query mark(Query rows, String selectList, String record) {
        if (faults.isEmpty()) {
            return rows.select(selectList + ", " + String.join(", ", Trace.ALL));
        }
        String code = IntStream.range(0, faults.size())
                .mapToObj(i -> " when " + faults.get(i).condition() + " then " + i)
                .collect(joining("", "case when " + Trace.REASON + " is not null then null", " end"));
        return rows.select("t.*, " + code + " as " + CODE)
                .select(String.join(
                        ", ",
                        selectList,
                        decoded(Trace.REASON, Fault::reason),
                        decoded(Trace.COLUMN, fault -> fault.column() == null ? "null" : dialect.text(fault.column())),
                        decoded(Trace.VALUE, Fault::value),
                        "case when %s is null then %s else %s end as %2$s".formatted(CODE, Trace.RECORD, record),
                        Trace.FILE,
                        Trace.LINE,
                        Trace.DELETED));
    }

    boolean isEmpty() {
        return faults.isEmpty();
    }

    /** As {@link #mark}, but a new reason says nothing. It takes an engine half as long to plan. */
    Query flag(Query rows, String selectList) {
        String reason = faults.stream()
                .map(fault -> " when " + fault.condition() + " then " + dialect.text(UNSPECIFIED))
                .collect(joining("", "case when %1$s is not null then %1$s".formatted(Trace.REASON), " end"));
        return rows.select(Trace.ALL.stream()
                .map(name -> name.equals(Trace.REASON) ? reason + " as " + name : name)
                .collect(joining(", ", selectList + ", ", "")));
    }

    private String decoded(String traceColumn, Function<Fault, String> part) {
        return IntStream.range(0, faults.size())
                .mapToObj(i -> " when " + CODE + " = " + i + " then " + part.apply(faults.get(i)))
                .collect(joining("", "case when " + CODE + " is null then " + traceColumn, " end as " + traceColumn));
    }
}
