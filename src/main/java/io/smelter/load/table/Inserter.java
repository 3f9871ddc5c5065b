package io.smelter.load.table;

import static java.util.stream.Collectors.joining;

import io.smelter.control.state.TableState;
import io.smelter.load.context.PreviousLoad;
import io.smelter.project.SourceTrait;
import io.smelter.project.StampColumns;
import io.smelter.project.WriteTrait;
import io.smelter.project.graph.Project;
import io.smelter.warehouse.Column;
import io.smelter.warehouse.Dialect;
import io.smelter.warehouse.Relation;
import io.smelter.warehouse.Session;
import io.smelter.warehouse.StoredTable;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.LongSupplier;
import java.util.stream.Stream;

/**
 * Inserts rows into the target, and adds the surrogate key, the validity columns and the stamp where they lack them.
 */
public record Inserter(Session session, Project project, Target target, ColumnMapping mapping, Stamp stamp) {

    public long insert(Relation rows) {
        return insert(rows, Conditions.ALWAYS);
    }

    /** Inserts all rows, but gives no load id to those that fail the condition {@code isValid}. */
    public long insert(Relation rows, String isValid) {
        Dialect dialect = rows.session().dialect();
        Map<String, String> added = new LinkedHashMap<>();
        Optional<String> identity = target.stored().map(StoredTable::identity);
        String surrogateKey = target.table().dimension().surrogateKey();
        if (surrogateKey != null
                && identity.filter(surrogateKey::equalsIgnoreCase).isEmpty()
                && Column.find(rows.columns(), surrogateKey).isEmpty()) {
            added.put(surrogateKey, nextKeys(rows, surrogateKey));
        }
        Validity validity = new Validity(target.table(), dialect);
        target.validity().columns(target.flagsDeletes()).stream()
                .filter(column -> Column.find(rows.columns(), column.name()).isEmpty())
                .forEach(column -> added.put(
                        column.name(), validity.initialValues(target.openEnd()).getOrDefault(column.name(), "null")));
        if (target.isMadeBySmelter()) {
            added.put(StampColumns.LOADED_AT, stamp.time(dialect));
            added.put(StampColumns.LOAD_ID, "case when " + isValid + " then " + stamp.id(dialect) + " end");
        }
        String selectList = Stream.concat(
                        Stream.of(Column.list(rows.columns())),
                        added.entrySet().stream()
                                .map(column -> column.getValue() + " as " + target.quote(column.getKey())))
                .collect(joining(", "));
        Relation complete = rows.with(
                rows.query().select(selectList),
                Stream.concat(
                                rows.columns().stream(),
                                added.keySet().stream()
                                        .map(name -> Column.find(mapping.tableColumns(), name)
                                                .orElseThrow()))
                        .toList());
        String table = target.quoted();
        LongSupplier insert = mayBeMany() && needsNoOrder()
                ? () -> session.catalog().insertMany(table, complete)
                : () -> session.catalog().insert(table, complete);
        return identity.flatMap(name -> Column.find(rows.columns(), name)).isPresent()
                ? session.catalog().withIdentityInsert(target.name(), insert)
                : insert.getAsLong();
    }

    /** Guesses whether the insert is large, so that a small model's SQL need not be analysed. */
    private boolean mayBeMany() {
        PreviousLoad previousLoad = target.previousLoad();
        if (previousLoad.state().isPresent() || !isModel()) {
            return !target.wasSmall();
        }
        List<Optional<TableState>> tables = previousLoad.inputs().entrySet().stream()
                .filter(input -> !input.getKey().has(WriteTrait.VIRTUAL))
                .map(Map.Entry::getValue)
                .toList();
        return tables.isEmpty() || !tables.stream().allMatch(Target::isSmall);
    }

    /**
     * Says whether the engine may ignore row order. If it did under a limit, it would take whichever rows it read
     * first.
     */
    private boolean needsNoOrder() {
        return !isModel()
                || project.analysis()
                        .of(target.table())
                        .findings()
                        .dependsOnRowOrder()
                        .isEmpty();
    }

    private boolean isModel() {
        return target.table().has(SourceTrait.IN_WAREHOUSE);
    }

    /**
     * Gives SQL that numbers new members after the highest surrogate key. Members are never removed, so no key is used
     * twice. They are numbered in key order, so that a rebuild gives the same keys.
     */
    private String nextKeys(Relation rows, String surrogateKey) {
        long highest =
                Math.max(0, session.number("select max(" + target.quote(surrogateKey) + ") from " + target.quoted()));
        String order = Column.list(mapping.key())
                + Stream.concat(
                                Stream.of(target.validity().names().validFrom()),
                                Stream.ofNullable(target.table().dimension().changedAt()))
                        .flatMap(name -> Column.find(rows.columns(), name).stream())
                        .map(time -> ", " + time.quoted())
                        .collect(joining());
        return highest + " + row_number() over (order by " + order + ")";
    }
}
