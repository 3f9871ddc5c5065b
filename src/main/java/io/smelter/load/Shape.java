package io.smelter.load;

import static io.smelter.sql.Names.fold;

import io.smelter.project.ColumnRule;
import io.smelter.project.Scd;
import io.smelter.project.Source;
import io.smelter.project.Table;
import io.smelter.project.Write;
import io.smelter.sql.Names;
import io.smelter.sql.SqlType;
import io.smelter.warehouse.Column;
import io.smelter.warehouse.Dialect;
import io.smelter.warehouse.Failure;
import io.smelter.warehouse.StoredTable;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Works out the columns that a table is to have, from those that it has and those that a load brings. */
record Shape(Target target, Consumer<String> warn) {

    /** Whether columns may be dropped and narrowed: nothing is lost that the definition cannot make again. */
    static boolean followsSource(Table table) {
        return table.write() instanceof Write.Recreate
                || (table.write() instanceof Write.Replace
                        && (table.source() instanceof Source.Model || table.source() instanceof Source.Calendar));
    }

    static boolean isIndexed(Table table, String column) {
        return table.rules().isKey(column)
                || table.storage().indexes().stream().anyMatch(index -> Names.contains(index, column));
    }

    List<Column> of(List<Column> brought) {
        List<Column> needed = withManaged(brought);
        List<Column> shape = target.isSmelters() ? smelters(needed, brought) : users(needed);
        target.table().storage().indexes().stream()
                .flatMap(List::stream)
                .filter(name -> Column.find(shape, name).isEmpty())
                .findFirst()
                .ifPresent(name -> {
                    throw new Failure("'indexes' names the column '" + name + "', which the table does not have."
                            + Names.hint(name, Column.names(shape)));
                });
        return shape;
    }

    private List<Column> withManaged(List<Column> brought) {
        Table table = target.table();
        Dialect dialect = target.dialect();
        List<Column> all = new ArrayList<>();
        if (table.dimension().surrogateKey() != null && !(table.source() instanceof Source.Calendar)) {
            all.add(dialect.column(table.dimension().surrogateKey(), SqlType.BIGINT));
        }
        all.addAll(brought);
        brought.stream()
                .filter(column -> table.scd(column.name()) == Scd.WITH_PREVIOUS
                        && !table.rules().isKey(column.name())
                        && !column.name().equalsIgnoreCase(table.dimension().changedAt()))
                .forEach(column -> all.add(column.named(Managed.previous(column.name()))));
        all.addAll(Managed.validity(dialect, table.isVersioned(), target.flagsDeletes()));
        Set<String> seen = new HashSet<>();
        all.stream()
                .filter(column -> !seen.add(fold(column.name())))
                .findFirst()
                .ifPresent(column -> {
                    throw new Failure("The table would have two columns called '" + column.name()
                            + "': the source's, and one that the definition"
                            + " makes. Rename one, or leave the source's out.");
                });
        return all;
    }

    private List<Column> users(List<Column> needed) {
        List<Column> stored = target.stored().orElseThrow().columns();
        needed.stream()
                .map(Column::name)
                .filter(name -> Column.find(stored, name).isEmpty())
                .findFirst()
                .ifPresent(name -> {
                    throw new Failure(target.name() + " has no column '" + name
                            + "', and Smelter does not alter a table that it did not make. Add it"
                            + " there, or leave it out with store: false." + Names.hint(name, Column.names(stored)));
                });
        return stored;
    }

    private List<Column> smelters(List<Column> needed, List<Column> brought) {
        List<Column> fresh = Stream.concat(needed.stream(), Stamp.columns(target.dialect()).stream())
                .toList();
        if (target.stored().isEmpty()) {
            return fresh;
        }
        StoredTable stored = target.stored().get();
        if (followsSource(target.table())) {
            // In the query's order too: a union of select * goes by position.
            return fresh.stream()
                    .map(now -> stored.column(now.name())
                            .filter(now::hasTypeOf)
                            .filter(old -> old.name().equals(now.name()))
                            .orElse(now))
                    .toList();
        }
        List<Column> shape = new ArrayList<>();
        for (Column old : stored.columns()) {
            Optional<Column> now = Column.find(fresh, old.name());
            shape.add(now.isEmpty() || old.hasTypeOf(now.get()) ? old : evolved(old, now.get()));
        }
        for (Column added : needed) {
            if (stored.column(added.name()).isEmpty()) {
                shape.add(added);
                if (brought.contains(added)) {
                    warn.accept("There is a new column, '" + added.name() + "', which was added to the table.");
                }
            }
        }
        return shape;
    }

    private Column evolved(Column old, Column now) {
        Table table = target.table();
        Optional<SqlType> wider = old.type().widenedFor(now.type());
        if (wider.isPresent()
                && isIndexed(table, old.name())
                && !target.catalog().indexable(old).equals(old)) {
            return now.named(old.name());
        }
        if (wider.isPresent()) {
            Column widened = target.dialect().column(old.name(), wider.get());
            return widened.hasTypeOf(old) ? old : widened;
        }
        // With no rows to keep, a type that the definition asks for loses nothing.
        if (target.startsEmpty()
                && table.rules().column(old.name()).map(ColumnRule::type).isPresent()) {
            return now.named(old.name());
        }
        throw new Failure("The column '" + old.name() + "' is stored as " + old.type() + " and now comes as "
                + now.type() + ". Declare it as " + old.type() + ", or rebuild the table.");
    }
}
