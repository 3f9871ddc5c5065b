package io.smelter.load.table;

import static io.smelter.error.Message.data;
import static io.smelter.error.Message.safe;
import static io.smelter.sql.Names.fold;

import io.smelter.error.ErrorCode;
import io.smelter.error.Failure;
import io.smelter.error.Message;
import io.smelter.project.ColumnRule;
import io.smelter.project.Scd;
import io.smelter.project.SourceTrait;
import io.smelter.project.Table;
import io.smelter.project.WriteTrait;
import io.smelter.sql.Names;
import io.smelter.sql.SqlType;
import io.smelter.warehouse.Column;
import io.smelter.warehouse.Dialect;
import io.smelter.warehouse.StoredTable;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Works out the columns that a table is to have, from those that it has and those that a load brings. */
public record TargetSchemaPlanner(Target target, Consumer<Message> warn) {

    /**
     * Says whether columns may be dropped and narrowed, which is so if the next load can bring back whatever is lost.
     */
    static boolean followsSource(Table table) {
        return table.has(WriteTrait.DROPS_TABLE) || (table.isEmptiedEachLoad() && table.has(SourceTrait.REPRODUCIBLE));
    }

    static boolean isIndexed(Table table, String column) {
        return table.rules().isKey(column)
                || table.storage().indexes().stream().anyMatch(index -> Names.contains(index, column));
    }

    /** Given a name such as {@code previous_city}, finds {@code city} among these columns. */
    public static Optional<String> originOfPrevious(String name, List<String> columns) {
        return columns.stream()
                .filter(column -> SystemColumns.previous(column).equalsIgnoreCase(name))
                .findFirst();
    }

    List<Column> plan(List<Column> incoming) {
        List<Column> needed = withGeneratedColumns(incoming);
        List<Column> planned = target.isMadeBySmelter() ? planForOwnTable(needed, incoming) : planForUserTable(needed);
        target.table().storage().indexes().stream()
                .flatMap(List::stream)
                .filter(name -> Column.find(planned, name).isEmpty())
                .findFirst()
                .ifPresent(name -> {
                    throw new Failure(
                            ErrorCode.COLUMN_MISSING,
                            "'indexes' names the column '{}', which the table does not have.{}",
                            safe(name),
                            Names.hintFromData(name, Column.names(planned)));
                });
        return planned;
    }

    private List<Column> withGeneratedColumns(List<Column> incoming) {
        Table table = target.table();
        Dialect dialect = target.dialect();
        List<Column> all = new ArrayList<>();
        if (table.dimension().surrogateKey() != null && !table.has(SourceTrait.KEYED_BY_DAY)) {
            all.add(dialect.column(dialect.identifier(table.dimension().surrogateKey()), SqlType.BIGINT));
        }
        all.addAll(incoming);
        incoming.stream()
                .filter(column -> table.scd(column.name()) == Scd.WITH_PREVIOUS
                        && !table.rules().isKey(column.name())
                        && !column.name().equalsIgnoreCase(table.dimension().changedAt()))
                .forEach(column -> all.add(column.named(dialect.identifier(SystemColumns.previous(column.name())))));
        all.addAll(target.validity().columns(target.flagsDeletes()));
        all.forEach(column -> dialect.capabilities().requireKeepsName(column.name()));
        Set<String> seen = new HashSet<>();
        all.stream()
                .filter(column -> !seen.add(fold(column.name())))
                .findFirst()
                .ifPresent(column -> {
                    throw new Failure(
                            ErrorCode.DUPLICATE_COLUMN,
                            "The table would have two columns called '{}': the source's, and one that the"
                                    + " definition makes. Rename one, or leave the source's out.",
                            safe(column.name()));
                });
        return all;
    }

    private List<Column> planForUserTable(List<Column> needed) {
        List<Column> stored = target.stored().orElseThrow().columns();
        needed.stream()
                .map(Column::name)
                .filter(name -> Column.find(stored, name).isEmpty())
                .findFirst()
                .ifPresent(name -> {
                    boolean isHeaderCell = target.table().has(SourceTrait.INFERRED_TYPES)
                            && target.table().rules().column(name).isEmpty()
                            && target.table().lookup(name).isEmpty();
                    throw new Failure(
                            ErrorCode.TABLE_NOT_OWNED,
                            "{} has no column '{}', and Smelter does not alter a table that it did not make."
                                    + " Add it there, or {}.{}",
                            target.name(),
                            isHeaderCell ? data(name) : safe(name),
                            safe(otherRemedy(name)),
                            safe(Names.hint(name, Column.names(stored))));
                });
        return stored;
    }

    /** Says how to do without a column that a user's table lacks. */
    private String otherRemedy(String column) {
        Table table = target.table();
        if (Names.contains(table.dimension().validity().names(), column)) {
            return "give the table's own name for it under 'system_columns'"
                    + (column.equalsIgnoreCase(table.dimension().validity().isCurrent())
                            ? ", where is_current: null does without it"
                            : "");
        } else if (column.equalsIgnoreCase(table.dimension().surrogateKey())
                || table.lookup(column).isPresent()) {
            return "give the definition the table's own name for it";
        } else if (originOfPrevious(
                        column, Column.names(target.stored().orElseThrow().columns()))
                .isPresent()) {
            return "choose another scd type than 3";
        }
        return column.equalsIgnoreCase(table.dimension().changedAt())
                        || table.rules().isKey(column)
                ? "rename the source's column to one that the table has, with 'from'"
                : "leave it out with store: false";
    }

    private List<Column> planForOwnTable(List<Column> needed, List<Column> incoming) {
        List<Column> fresh = Stream.concat(needed.stream(), Stamp.columns(target.dialect()).stream())
                .toList();
        if (target.stored().isEmpty()) {
            return fresh;
        }
        StoredTable stored = target.stored().get();
        if (followsSource(target.table())) {
            // The columns follow the query's order too, because a union of select * matches them by position.
            return fresh.stream()
                    .map(now -> stored.column(now.name())
                            .filter(now::hasTypeOf)
                            .filter(old -> old.name().equals(now.name()))
                            .orElse(now))
                    .toList();
        }
        List<Column> planned = new ArrayList<>();
        for (Column old : stored.columns()) {
            Optional<Column> now = Column.find(fresh, old.name());
            planned.add(now.isEmpty() || old.hasTypeOf(now.get()) ? old : evolved(old, now.get(), incoming));
        }
        for (Column added : needed) {
            if (stored.column(added.name()).isEmpty()) {
                planned.add(added);
                if (incoming.contains(added)) {
                    warn.accept(Message.of(
                            "There is a new column, '{}', which was added to the table.", safe(added.name())));
                }
            }
        }
        return planned;
    }

    private Column evolved(Column old, Column now, List<Column> incoming) {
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
        return retyped(old, now, incoming);
    }

    /** Gives a source column its new type. {@code ColumnTypeMigration} later proves that the stored values can be converted. */
    private Column retyped(Column old, Column now, List<Column> incoming) {
        Table table = target.table();
        String origin = Column.find(incoming, old.name())
                .map(Column::name)
                .or(() -> originOfPrevious(old.name(), Column.names(incoming)))
                .filter(name -> table.lookup(name).isEmpty())
                .orElseThrow(() -> TypeChange.refusal(old, now, Message.EMPTY));
        boolean isDeclared = table.rules().column(origin).map(ColumnRule::type).isPresent();
        // The type of a file's column may follow from its values, where one stray value would change it.
        if (!isDeclared && table.has(SourceTrait.INFERRED_TYPES)) {
            throw new Failure(
                    ErrorCode.TYPE_MISMATCH,
                    "The column '{}' is stored as {} and now comes as {}."
                            + " Declare it as {} to keep that type, or as {} to convert it.",
                    safe(origin),
                    old.type(),
                    now.type(),
                    old.type(),
                    now.type());
        }
        if (!target.startsEmpty()
                && (old.type().is(SqlType.Kind.OTHER) || now.type().is(SqlType.Kind.OTHER))) {
            throw TypeChange.refusal(old, now, Message.EMPTY);
        }
        if (!isDeclared && target.startsEmpty()) {
            warn.accept(Message.of("The column '{}' was {}, and is now {}.", safe(old.name()), old.type(), now.type()));
        }
        return now.named(old.name());
    }
}
