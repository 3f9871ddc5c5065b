package io.smelter.load;

import io.smelter.project.ColumnRule;
import io.smelter.project.Rules;
import io.smelter.project.Source;
import io.smelter.project.Table;
import io.smelter.project.Write;
import io.smelter.source.Batch;
import io.smelter.source.PlacedFailure;
import io.smelter.source.Wanted;
import io.smelter.sql.Names;
import io.smelter.sql.SqlType;
import io.smelter.warehouse.Column;
import io.smelter.warehouse.StoredTable;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * How a batch's columns land in the table.
 *
 * @param wanted what each of the batch's columns is to become
 * @param columns the table's column for each of those
 * @param shape all the table's columns, as they are to be
 */
record Landing(List<Wanted> wanted, List<Column> columns, List<Column> shape) {

    /**
     * Matches the batch to the definition and to the stored table.
     *
     * @throws Failure if that would lose a column or its values
     */
    static Landing plan(Target target, Batch batch, Consumer<String> warn) {
        target.requireWritable();
        List<Column> read = batch.columns().stream()
                .filter(column -> !Stamp.isColumn(column.name()))
                .toList();
        requireNamedColumns(target.table(), Column.names(read));
        List<Wanted> wanted =
                read.stream().map(column -> wanted(target, column)).toList();
        if (!followsSource(target.table())) {
            requireNoneVanished(target, Column.names(read));
        }
        List<Column> shape = target.isSmelters()
                ? smeltersShape(target, wanted.stream().map(Wanted::to).toList(), warn)
                : target.stored().orElseThrow().columns();
        return new Landing(
                wanted,
                wanted.stream()
                        .map(column -> Column.find(shape, column.to().name()).orElseThrow())
                        .toList(),
                shape);
    }

    /** The batch's typed values, bound for the table's columns, which may be wider. */
    List<Column> arriving() {
        return IntStream.range(0, columns.size())
                .mapToObj(i -> new Column(
                        columns.get(i).name(),
                        wanted.get(i).to().type(),
                        columns.get(i).nativeType()))
                .toList();
    }

    /** Whether columns may be dropped and narrowed: nothing is lost that the definition cannot make again. */
    private static boolean followsSource(Table table) {
        return table.write() instanceof Write.Recreate
                || (table.write() instanceof Write.Replace && table.source() instanceof Source.Model);
    }

    private static void requireNamedColumns(Table table, List<String> read) {
        Rules rules = table.rules();
        Map<String, List<String>> namedUnder = new LinkedHashMap<>();
        namedUnder.put(
                "columns",
                rules.columns().stream()
                        .map(ColumnRule::name)
                        .filter(name -> !Stamp.isColumn(name))
                        .toList());
        namedUnder.put("key", rules.key());
        namedUnder.put(
                "latest_by",
                Stream.ofNullable(rules.latestBy())
                        .filter(name -> !Stamp.isColumn(name))
                        .toList());
        namedUnder.put(
                "indexes", indexed(table).filter(name -> !Stamp.isColumn(name)).toList());
        namedUnder.forEach((key, names) -> names.stream()
                .filter(name -> !Names.contains(read, name))
                .findFirst()
                .ifPresent(name -> {
                    throw new PlacedFailure(
                            table.place(),
                            "'" + key + "' names the column '" + name + "', which the source does not have."
                                    + Names.hint(name, read));
                }));
    }

    private static void requireNoneVanished(Target target, List<String> read) {
        for (String name : target.loadedBefore()) {
            if (!Names.contains(read, name)
                    && target.stored().flatMap(stored -> stored.column(name)).isPresent()) {
                throw new PlacedFailure(
                        target.table().place(),
                        "The column '" + name + "' was loaded before, and the source no longer has it."
                                + " Put it back, or use write: recreate to drop it.");
            }
        }
    }

    private static Wanted wanted(Target target, Column from) {
        Table table = target.table();
        Optional<ColumnRule> rule = table.rules().column(from.name());
        Optional<StoredTable> users = target.stored().filter(stored -> !target.isSmelters());
        Optional<Column> usersColumn = users.map(stored -> stored.column(from.name())
                .orElseThrow(() -> new PlacedFailure(
                        table.place(),
                        target.name() + " has no column '" + from.name()
                                + "', and Smelter does not alter a table that it did not make. Add it there, or leave it out."
                                + Names.hint(from.name(), Column.names(stored.columns())))));
        String name = usersColumn
                .map(Column::name)
                .or(() -> rule.map(ColumnRule::name))
                .orElse(from.name());
        Column own = table.source() instanceof Source.Model
                ? from.named(name)
                : target.dialect().column(name, from.type());
        Column to = rule.map(ColumnRule::type)
                .or(() -> usersColumn.map(Column::type))
                .map(type -> type.equals(from.type()) && usersColumn.isPresent()
                        ? own
                        : target.dialect().column(name, type))
                .orElse(own);
        if (users.isEmpty() && (table.rules().isKey(name) || indexed(table).anyMatch(name::equalsIgnoreCase))) {
            to = target.catalog().indexable(to);
        }
        boolean required = table.rules().isKey(name)
                || rule.filter(ColumnRule::required).isPresent()
                || users.filter(stored -> stored.notNull().contains(name)).isPresent();
        return new Wanted(from, to, required, rule.orElse(null));
    }

    private static Stream<String> indexed(Table table) {
        return table.storage().indexes().stream().flatMap(List::stream);
    }

    private static List<Column> smeltersShape(Target target, List<Column> wanted, Consumer<String> warn) {
        List<Column> fresh = Stream.concat(wanted.stream(), Stamp.columns(target.dialect()).stream())
                .toList();
        if (target.stored().isEmpty()) {
            return fresh;
        }
        StoredTable stored = target.stored().get();
        boolean follows = followsSource(target.table());
        List<Column> shape = new ArrayList<>();
        for (Column old : stored.columns()) {
            Optional<Column> now = Column.find(fresh, old.name());
            if (now.isPresent()) {
                shape.add(
                        old.hasTypeOf(now.get())
                                ? old
                                : follows ? now.get().named(old.name()) : evolved(target, old, now.get()));
            } else if (!follows) {
                shape.add(old);
            }
        }
        for (Column added : wanted) {
            if (stored.column(added.name()).isEmpty()) {
                shape.add(added);
                if (!follows) {
                    warn.accept("The source has a new column, '" + added.name() + "', which was added to the table.");
                }
            }
        }
        return shape;
    }

    private static Column evolved(Target target, Column old, Column now) {
        Optional<SqlType> wider = old.type().widenedFor(now.type());
        boolean becomesIndexable = !target.catalog().indexable(old).equals(old)
                && target.catalog().indexable(now).equals(now)
                && (target.table().rules().isKey(old.name())
                        || indexed(target.table()).anyMatch(old.name()::equalsIgnoreCase));
        if (wider.isPresent() && !becomesIndexable) {
            Column widened = target.dialect().column(old.name(), wider.get());
            return widened.hasTypeOf(old) ? old : widened;
        }
        // The rows are about to be replaced, so a type that the definition asks for loses nothing.
        if (becomesIndexable
                || target.table()
                        .rules()
                        .column(old.name())
                        .map(ColumnRule::type)
                        .isPresent()) {
            return now.named(old.name());
        }
        throw new PlacedFailure(
                target.table().place(),
                "The column '" + old.name() + "' is stored as " + old.type() + " and now comes as " + now.type()
                        + ". Declare the type that it should have.");
    }
}
