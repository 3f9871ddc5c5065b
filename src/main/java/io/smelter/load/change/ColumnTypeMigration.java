package io.smelter.load.change;

import static io.smelter.error.Message.safe;
import static io.smelter.load.change.StoredValueConverter.ROW;
import static java.util.stream.Collectors.joining;

import io.smelter.error.Failure;
import io.smelter.error.Message;
import io.smelter.load.context.LoadContext;
import io.smelter.load.table.ColumnMapping;
import io.smelter.load.table.Stamp;
import io.smelter.load.table.SystemColumns;
import io.smelter.load.table.Target;
import io.smelter.load.table.TypeChange;
import io.smelter.project.ColumnRule;
import io.smelter.project.StampColumns;
import io.smelter.sql.SqlType;
import io.smelter.warehouse.Column;
import io.smelter.warehouse.Dialect;
import io.smelter.warehouse.Query;
import io.smelter.warehouse.Relation;
import io.smelter.warehouse.Session;
import io.smelter.warehouse.StoredTable;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Supplier;

/**
 * Changes the type of stored columns where the new type is not merely wider, as from int to text.
 *
 * <p>The rows are copied to a temporary table, and each such column is converted and converted back. If every value
 * survives, the table is emptied, altered and filled again. That works for keys and indexed columns too, which an
 * engine would not alter in place. {@link SourceTextRestorer} then handles text that the source formats differently.
 */
public final class ColumnTypeMigration {
    private final LoadContext context;
    private final Session session;
    private final Target target;
    private final List<TypeChange> changes;

    public ColumnTypeMigration(LoadContext context, Session session, Target target, ColumnMapping mapping) {
        this.context = context;
        this.session = session;
        this.target = target;
        this.changes = target.stored().filter(stored -> !target.startsEmpty()).stream()
                .flatMap(stored -> stored.columns().stream())
                .flatMap(old ->
                        Column.find(mapping.tableColumns(), old.name()).map(now -> new TypeChange(old, now)).stream())
                .filter(change ->
                        change.from().type().widenedFor(change.to().type()).isEmpty())
                .toList();
    }

    /** Fails as {@link #apply} would, and changes nothing. */
    public void validate() {
        if (!changes.isEmpty()) {
            StoredValueConverter.run(context, session, converter -> {
                String copy = converter.numbered(Query.allOf(target.quoted()));
                changes.forEach(change -> converted(converter, copy, change));
            });
        }
    }

    public void apply(Stamp stamp, Consumer<Message> warn) {
        if (changes.isEmpty()) {
            return;
        }
        StoredValueConverter.run(context, session, converter -> rewrite(converter, stamp));
        for (TypeChange change : changes) {
            warn.accept(Message.of(
                    "The stored values of '{}' were converted from {} to {}.",
                    safe(change.to().name()),
                    change.from().type(),
                    change.to().type()));
        }
    }

    private void rewrite(StoredValueConverter converter, Stamp stamp) {
        StoredTable stored = target.stored().orElseThrow();
        String copy = converter.numbered(Query.allOf(target.quoted()));
        Map<String, String> values = new LinkedHashMap<>();
        stored.columns().forEach(column -> values.put(column.name(), "t." + column.quoted()));
        values.put(StampColumns.LOADED_AT, stamp.time(session.dialect()));
        values.put(StampColumns.LOAD_ID, stamp.id(session.dialect()));
        StringBuilder from = new StringBuilder(copy + " t");
        for (TypeChange change : changes) {
            String alias = "c" + changes.indexOf(change);
            from.append(
                    " left join %s %s on %2$s.%s = t.%3$s".formatted(converted(converter, copy, change), alias, ROW));
            values.put(change.from().name(), alias + "." + change.to().quoted());
        }
        List<Column> columns = stored.columns().stream()
                .map(column -> changes.stream()
                        .filter(change -> change.from().equals(column))
                        .map(TypeChange::to)
                        .findFirst()
                        .orElse(column))
                .toList();
        String selectList = columns.stream()
                .map(column -> values.get(column.name()) + " as " + column.quoted())
                .collect(joining(", "));
        // Truncating fails where another table's foreign key points here. A delete could cascade into that table.
        session.catalog().clear(target.name(), true, Long.MAX_VALUE);
        session.catalog().reshape(stored, columns);
        session.catalog()
                .insert(
                        target.quoted(),
                        new Relation(session, Query.of("select " + selectList + " from " + from), columns));
        target.retyped(columns, changes, stamp.loadId());
    }

    /**
     * Gives a temporary table of the column's new values, or fails if a value would be lost. Members -1 and -2 are left
     * out, and get their labels again later.
     */
    private String converted(StoredValueConverter converter, String copy, TypeChange change) {
        Column from = change.from();
        Column to = change.to();
        String values = converter
                .workspace()
                .materialise(Query.of("select %s, %s from %s where %2$s is not null and %s"
                        .formatted(ROW, from.quoted(), copy, target.isRealMember())));
        Optional<ColumnRule.TypeOptions> options = target.table().rules().columns().stream()
                .filter(rule -> rule.name().equalsIgnoreCase(to.name())
                        || SystemColumns.previous(rule.name()).equalsIgnoreCase(to.name()))
                .map(ColumnRule::typeOptions)
                .findFirst();
        Supplier<Failure> ambiguous =
                () -> TypeChange.refusal(from, to, Message.of(", and its values can be read in two ways"));
        String converted = converter
                .convert(
                        values,
                        from,
                        to,
                        options.map(ColumnRule.TypeOptions::format).orElse(null),
                        options.map(ColumnRule.TypeOptions::decimalMark).orElse("."))
                .orElseThrow(ambiguous);
        // Text keeps every value that fits its length, so it need not be converted back.
        String roundTrip = to.type().isText()
                ? converted
                : converter.convert(converted, to, from, null, ".").orElseThrow(ambiguous);
        firstLost(values, roundTrip, change).ifPresent(value -> {
            throw TypeChange.refusal(from, to, Message.of(", which would not keep its value '{}'", value));
        });
        return converted;
    }

    private Optional<String> firstLost(String values, String roundTrip, TypeChange change) {
        Dialect dialect = session.dialect();
        SqlType type = change.from().type();
        String was = "t." + change.from().quoted();
        String now = "p." + change.from().quoted();
        return session.first(
                dialect.first(
                        1,
                        dialect.asText(was, type),
                        "%s t join %s p on p.%s = t.%3$s where %s"
                                .formatted(
                                        values,
                                        roundTrip,
                                        ROW,
                                        change.to().type().isText()
                                                ? now + " is null"
                                                : dialect.differs(was, now, type))),
                row -> row.getString(1));
    }
}
