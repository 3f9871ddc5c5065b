package io.smelter.source;

import static io.smelter.error.Message.safe;
import static io.smelter.sql.Names.fold;

import io.smelter.error.ErrorCode;
import io.smelter.error.Failure;
import io.smelter.warehouse.Column;
import io.smelter.warehouse.Query;
import io.smelter.warehouse.Relation;
import io.smelter.warehouse.Session;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The rows of one load. Both queries have the relation's columns and the {@link Trace} columns.
 *
 * @param rows the cheaper query, whose trace need only tell the valid rows from the others, by a null reason
 * @param traced the same rows with their whole trace
 * @param size how many rows there must be, where the source knows
 * @param shapes what is already known of text columns' values, by name
 * @param writtenNames for columns that share a name in the source and were numbered, that name as each has it there
 */
public record Batch(
        Relation rows,
        Query traced,
        OptionalLong size,
        Map<String, TextShape> shapes,
        Doubt doubt,
        Map<String, String> writtenNames) {
    /** What may be wrong with the rows. */
    public enum Doubt {
        /** It is proved that no row has a reason. */
        NONE,
        MALFORMED_ROWS,
        /** Besides that, typed columns may have values such as infinity, which are then rejected. */
        OUT_OF_RANGE_VALUES
    }

    public Batch(Relation rows, Query traced, OptionalLong size, Map<String, TextShape> shapes) {
        this(rows, traced, size, shapes, Doubt.MALFORMED_ROWS);
    }

    public Batch(Relation rows, Query traced, OptionalLong size, Map<String, TextShape> shapes, Doubt doubt) {
        this(rows, traced, size, shapes, doubt, Map.of());
    }

    /** Wraps rows that come from no file, and so cannot be malformed. They may bring some of the trace columns. */
    public static Batch of(Relation rows) {
        List<Column> values = rows.columns().stream()
                .filter(column -> !Trace.ALL.contains(column.name()))
                .toList();
        Map<String, String> trace = Column.names(rows.columns()).stream()
                .filter(Trace.ALL::contains)
                .collect(Collectors.toMap(name -> name, name -> name));
        Query query = rows.query()
                .select(Column.list(values) + ", "
                        + Trace.selectList(rows.session().dialect(), trace));
        return new Batch(rows.with(query, values), query, OptionalLong.empty(), Map.of());
    }

    /** Keeps just the rows that meet the condition, whose number is then unknown. */
    public Batch where(String condition) {
        Batch some = map(query -> query.select("*", "where " + condition), columns());
        return new Batch(some.rows, some.traced, OptionalLong.empty(), shapes, doubt, writtenNames);
    }

    public List<Column> columns() {
        return rows.columns();
    }

    public Session session() {
        return rows.session();
    }

    /** Applies the same step to both queries. */
    public Batch map(UnaryOperator<Query> step, List<Column> columns) {
        return map(step, step, columns);
    }

    public Batch map(UnaryOperator<Query> ofRows, UnaryOperator<Query> ofTraced, List<Column> columns) {
        return new Batch(
                rows.with(ofRows.apply(rows.query()), columns),
                ofTraced.apply(traced),
                size,
                shapes,
                doubt,
                writtenNames);
    }

    public Relation tracedRows() {
        return rows.with(
                traced,
                Stream.concat(columns().stream(), Trace.columns(session().dialect()).stream())
                        .toList());
    }

    public Batch withShapes(Map<String, TextShape> known) {
        return new Batch(rows, traced, size, known, doubt, writtenNames);
    }

    public Batch withDoubt(Doubt other) {
        return new Batch(rows, traced, size, shapes, other, writtenNames);
    }

    public Batch withWrittenNames(Map<String, String> numbered) {
        Map<String, String> all = new HashMap<>(writtenNames);
        all.putAll(numbered);
        return new Batch(rows, traced, size, shapes, doubt, all);
    }

    /** Finds the column that a rule's {@code from} names. Among names that differ only in letter case, the exact one wins. */
    public Optional<Column> find(String from) {
        return columns().stream()
                .filter(column -> from.equals(writtenNames.get(column.name())))
                .findFirst()
                .or(() -> Column.find(columns(), from));
    }

    public TextShape shape(String column) {
        return shapes.getOrDefault(column, TextShape.ANY);
    }

    /** Refuses columns whose names no table could have. */
    public void requireUsableNames() {
        Set<String> seen = new HashSet<>();
        for (String name : Column.names(columns())) {
            if (!seen.add(fold(name))) {
                throw new Failure(ErrorCode.DUPLICATE_COLUMN, "Two columns are called '{}'. Rename one.", name);
            }
            if (name.isEmpty() || fold(name).startsWith(Trace.PREFIX)) {
                throw new Failure(
                        ErrorCode.MALFORMED_INPUT,
                        "A column's name cannot be empty or start with {}. Rename '{}'.",
                        safe(Trace.PREFIX),
                        name);
            }
        }
    }
}
