package io.smelter.load.stage;

import static java.util.Objects.requireNonNull;

import io.smelter.load.table.ColumnMapping;
import io.smelter.load.table.Duplicates;
import io.smelter.project.Extract;
import io.smelter.project.Scd;
import io.smelter.project.SourceTrait;
import io.smelter.project.Table;
import io.smelter.project.WriteTrait;
import io.smelter.source.Extraction;
import io.smelter.source.Trace;
import io.smelter.source.Workspace;
import io.smelter.source.store.FileOrder;
import io.smelter.sql.Names;
import io.smelter.sql.SqlType;
import io.smelter.warehouse.Column;
import io.smelter.warehouse.Dialect;
import io.smelter.warehouse.Query;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Says which of a batch's rows are duplicates of each other, and which of them wins.
 *
 * @param identity the columns that duplicates share: the key, and also {@code changed_at} if every change is kept
 * @param order SQL that sorts the winner first; empty if nothing picks one
 * @param byColumn the first column of that order, if the definition names one
 */
public record Precedence(
        List<Column> identity, List<String> order, @Nullable String byColumn) {

    static final String FILE_RANK = Trace.PREFIX + "file_rank";

    static Precedence of(ColumnMapping mapping, Extraction.Scope scope) {
        Table table = mapping.table();
        String changedAt = table.dimension().changedAt();
        List<Column> identity = new ArrayList<>(mapping.key());
        if (keepsEveryChange(table)) {
            identity.add(mapping.column(requireNonNull(changedAt)));
        }
        if (scope == Extraction.Scope.CHANGES) {
            return new Precedence(identity, List.of(Trace.LINE + " desc"), null);
        }
        // An append keeps the row that came first, so that one load of everything gives what many loads would.
        String arrival = table.has(WriteTrait.INSERTS_ONLY) ? " asc" : " desc";
        List<String> columns = Stream.of(changedAt, table.rules().latestBy())
                .filter(Objects::nonNull)
                .collect(Collectors.toCollection(ArrayList::new));
        List<String> order = columns.stream()
                .map(column -> mapping.futureRows().latestFirst(mapping.column(column)))
                .collect(Collectors.toCollection(ArrayList::new));
        if (table.extract() instanceof Extract.Cursor cursor && !Names.contains(columns, cursor.column())) {
            columns.add(cursor.column());
            order.add(
                    table.has(WriteTrait.INSERTS_ONLY)
                            ? mapping.futureRows()
                                    .dialect()
                                    .lowestFirst(mapping.column(cursor.column()).quoted())
                            : mapping.futureRows().latestFirst(mapping.column(cursor.column())));
        }
        if (table.has(SourceTrait.DELIVERIES)
                && (table.has(WriteTrait.UPDATES_BY_KEY) || table.has(WriteTrait.INSERTS_ONLY))) {
            order.add(FILE_RANK + arrival);
        }
        return new Precedence(identity, order, columns.isEmpty() ? null : columns.get(0));
    }

    /**
     * Adds each file's rank to the rows, if the order needs it. The names are ranked in Java, since SQL cannot sort
     * digits as numbers in the same way on every engine.
     */
    Query sortable(Query rows, Workspace workspace) {
        if (order.stream().noneMatch(term -> term.startsWith(FILE_RANK))) {
            return rows;
        }
        Dialect dialect = workspace.load().dialect();
        Column file = dialect.column(Trace.FILE, SqlType.TEXT);
        Query distinct = rows.select(file.quoted(), "group by " + Duplicates.grouping(List.of(file), dialect));
        List<String> names = workspace.load().query(distinct.sql(), row -> row.getString(1)).stream()
                .sorted(FileOrder::compare)
                .toList();
        Query ranks = workspace.receive(
                List.of(file, dialect.column(FILE_RANK, SqlType.BIGINT)),
                IntStream.range(0, names.size())
                        .mapToObj(i -> new Object[] {names.get(i), (long) i})
                        .toList());
        return Query.of("select t.*, f.%s from %s join (%s) f on %s"
                .formatted(
                        FILE_RANK,
                        rows.from(),
                        ranks.sql(),
                        dialect.equal("t." + Trace.FILE, "f." + Trace.FILE, SqlType.TEXT)));
    }

    /**
     * Says whether a key's earlier rows in a batch matter too: as versions, as a first value or as a previous value.
     */
    public static boolean keepsEveryChange(Table table) {
        return table.dimension().changedAt() != null
                && Stream.of(Scd.FIXED, Scd.VERSIONED, Scd.WITH_PREVIOUS).anyMatch(table::uses);
    }
}
