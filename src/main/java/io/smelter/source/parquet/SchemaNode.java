package io.smelter.source.parquet;

import static io.smelter.sql.Names.fold;

import io.smelter.sql.SqlType;
import io.smelter.warehouse.Session;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.stream.Stream;

/**
 * A node of a Parquet file's schema, as the file states it. DuckDB's own description hides what it would round or rename.
 *
 * @param index its position in the footer's list of nodes
 * @param physicalType empty for a group
 * @param logicalType as DuckDB prints it
 */
record SchemaNode(
        int index,
        String name,
        String physicalType,
        String logicalType,
        int precision,
        int scale,
        boolean isRepeated,
        List<SchemaNode> children) {

    /** Reads the top-level columns. The footer lists each node before its children. */
    static List<SchemaNode> columns(Session intake, String pathLiteral) {
        record Listed(SchemaNode node, int children) {}
        List<Listed> all = intake.query(
                "select column_id, name, coalesce(type, ''), coalesce(logical_type, ''), precision, scale, num_children, repetition_type = 'REPEATED' from parquet_schema("
                        + pathLiteral + ") order by column_id",
                row -> new Listed(
                        new SchemaNode(
                                row.getInt(1),
                                row.getString(2),
                                row.getString(3),
                                row.getString(4),
                                row.getInt(5),
                                row.getInt(6),
                                row.getBoolean(8),
                                new ArrayList<>()),
                        row.getInt(7)));
        Deque<Listed> open = new ArrayDeque<>();
        for (Listed listed : all) {
            while (!open.isEmpty()
                    && open.peek().node().children().size() == open.peek().children()) {
                open.pop();
            }
            if (!open.isEmpty()) {
                open.peek().node().children().add(listed.node());
            }
            open.push(listed);
        }
        return all.get(0).node().children();
    }

    /** Gives this node and all below it. */
    Stream<SchemaNode> tree() {
        return Stream.concat(Stream.of(this), children.stream().flatMap(SchemaNode::tree));
    }

    boolean isInt96() {
        return physicalType.equals("INT96");
    }

    /** Says whether it is a decimal that DuckDB would read as a double. */
    boolean isWideDecimal() {
        return precision > SqlType.MAX_PRECISION && physicalType.endsWith("BYTE_ARRAY");
    }

    /** Says whether it is a time in UTC with nanoseconds, of which DuckDB would keep six digits. */
    boolean isUtcNanoTime() {
        return logicalType.startsWith("TimeType(isAdjustedToUTC=1") && logicalType.contains("NanoSeconds");
    }

    boolean hasChildrenThatDifferInCase() {
        return children.stream().map(child -> fold(child.name())).distinct().count() < children.size();
    }
}
