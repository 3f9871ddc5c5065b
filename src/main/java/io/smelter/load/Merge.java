package io.smelter.load;

import static java.util.stream.Collectors.joining;

import io.smelter.project.Scd;
import io.smelter.project.Table;
import io.smelter.project.Write;
import io.smelter.source.Extraction;
import io.smelter.source.Range;
import io.smelter.source.Trace;
import io.smelter.source.Workspace;
import io.smelter.sql.Json;
import io.smelter.warehouse.Column;
import io.smelter.warehouse.Dialect;
import io.smelter.warehouse.Failure;
import io.smelter.warehouse.Query;
import io.smelter.warehouse.Relation;
import io.smelter.warehouse.Rows;
import io.smelter.warehouse.Session;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Writes by key: classifies the batch against the table, then applies each column's policy to the rows that differ. */
final class Merge {
    private final Workspace workspace;
    private final Session session;
    private final Dialect dialect;
    private final Target target;
    private final Table table;
    private final Landing landing;
    private final Inserter inserter;
    private final Lookups lookups;
    private final Stamp stamp;
    private final String sameKey;

    Merge(Workspace workspace, Target target, Landing landing, Inserter inserter, Lookups lookups, Stamp stamp) {
        this.workspace = workspace;
        this.session = workspace.load();
        this.dialect = session.dialect();
        this.target = target;
        this.table = target.table();
        this.landing = landing;
        this.inserter = inserter;
        this.lookups = lookups;
        this.stamp = stamp;
        this.sameKey = landing.sameKey(dialect, "d", "t") + " and " + Managed.isRealMember(table);
    }

    Written write(Stage stage, Extraction.Scope scope, Range range) {
        requireUniqueStoredKeys();
        Classifier classifier = new Classifier(target, landing, stamp, range);
        Changes changes = new Changes(workspace, landing, classifier.changes(lookups.resolve(stage.accepted())));
        MissingKeys missing = new MissingKeys(workspace, target, landing, stamp);
        if (scope == Extraction.Scope.COMPLETE && table.write() instanceof Write.Merge merge && !target.startsEmpty()) {
            missing.handle(merge.missing(), stage, changes);
        }
        if (table.isVersioned()) {
            new Versions(workspace, target, landing, inserter, stamp, classifier, changes).write();
        } else {
            insertAndDelete(classifier, changes);
        }
        overwrite(classifier, changes);
        classifier.attributes(Scd.WITH_PREVIOUS).forEach(column -> keepPrevious(column, classifier, changes));
        return new Written(
                changes.counts(stage.count(Verdict.ACCEPTED), missing.found()),
                changes.count(Action.INSERT) + changes.returns(),
                changes.count(Action.DELETE) + missing.deleted());
    }

    /** An update would change all rows of a repeated key, and the counts would multiply. */
    private void requireUniqueStoredKeys() {
        if (Succession.keyIsProven(target)) {
            return;
        }
        String known = landing.key().stream()
                .map(column -> column.quoted() + " is not null")
                .collect(joining(" and "));
        Query repeated = Repeats.of(target.latestRows(), landing.key(), dialect);
        try (Rows found = session.stream(dialect.first(1, "*", repeated.from() + " where " + known))) {
            found.toMaps(1).forEach(row -> {
                throw new Failure("The stored rows repeat the key, as in " + Json.write(row)
                        + ". Remove the repeats, choose another key, or rebuild the table.");
            });
        }
    }

    private void insertAndDelete(Classifier classifier, Changes changes) {
        if (changes.count(Action.INSERT) > 0) {
            inserter.insert(new Relation(session, changes.with(Action.INSERT), landing.written()));
        }
        if (changes.count(Action.DELETE) > 0 && target.flagsDeletes()) {
            // The delete's time stays with the row, so that an older row cannot bring it back.
            Map<String, String> flag = new LinkedHashMap<>(Map.of(Managed.IS_DELETED, dialect.truth(true)));
            classifier
                    .ordering()
                    .forEach(column -> flag.put(
                            column.name(),
                            "case when %s then d.%s else t.%2$s end"
                                    .formatted(Deletion.isTimeless(Trace.DELETED), column.quoted())));
            session.execute(
                    stamp.update(target, flag, changes.with(Action.DELETE).from(), sameKey));
        } else if (changes.count(Action.DELETE) > 0) {
            session.execute(dialect.delete(
                    target.name(),
                    "exists (select 1 from " + changes.with(Action.DELETE).from() + " where " + sameKey + ")"));
        }
        if (changes.count(Action.CONFIRM) > 0) {
            session.execute(dialect.update(
                    target.name(),
                    copying(classifier.changedAt().stream().toList()),
                    changes.with(Action.CONFIRM).from(),
                    sameKey));
        }
    }

    /** Types 1 and 3 take the key's last value, in every version. */
    private void overwrite(Classifier classifier, Changes changes) {
        List<Column> columns = classifier.attributes(Scd.OVERWRITTEN, Scd.WITH_PREVIOUS);
        Map<String, String> assignments = copying(columns);
        if (!table.isVersioned()) {
            assignments.putAll(copying(classifier.changedAt().stream().toList()));
            if (target.flagsDeletes()) {
                assignments.put(Managed.IS_DELETED, dialect.truth(false));
            }
            if (changes.count(Action.UPDATE) > 0) {
                session.execute(stamp.update(
                        target, assignments, changes.with(Action.UPDATE).from(), sameKey));
            }
        } else if (!columns.isEmpty() && changes.count(Action.UPDATE, Action.VERSION, Action.CORRECT) > 0) {
            String differs = columns.stream()
                    .map(column -> dialect.differs("d." + column.quoted(), "t." + column.quoted(), column.type()))
                    .collect(joining(" or "));
            Query last = changes.lastOfEachKey(changes.with(Action.UPDATE, Action.VERSION, Action.CORRECT));
            session.execute(stamp.update(target, assignments, last.from(), sameKey + " and (" + differs + ")"));
        }
    }

    private void keepPrevious(Column column, Classifier classifier, Changes changes) {
        if (changes.count(Action.UPDATE, Action.VERSION, Action.CORRECT) > 0) {
            Query changed = changes.with(Action.UPDATE, Action.VERSION, Action.CORRECT)
                    .select("*", "where " + dialect.differs(classifier.before(column), column.quoted(), column.type()));
            session.execute(stamp.update(
                    target,
                    Map.of(Managed.previous(column.name()), classifier.before(column)),
                    changes.lastOfEachKey(changed).from(),
                    sameKey));
        }
    }

    static Map<String, String> copying(List<Column> columns) {
        Map<String, String> assignments = new LinkedHashMap<>();
        columns.forEach(column -> assignments.put(column.name(), "t." + column.quoted()));
        return assignments;
    }
}
