package io.smelter.load;

import io.smelter.project.Scd;
import io.smelter.project.Table;
import io.smelter.source.Trace;
import io.smelter.warehouse.Column;
import io.smelter.warehouse.Failure;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * Finds the late rows that the stored versions contradict; most late rows are only old ones read again. Such a change
 * cannot be put in, because a version does not keep the times of all the rows that it stands for, so nothing says how
 * long the change held. The user chooses between a rebuild and a history without it.
 */
record LateChanges(StoredRows stored, Policies policies, Changes changes) {

    /** @param batchWins whether the definition has settled it already: such a batch rewrites no closed version */
    void check(boolean batchWins, Consumer<String> warn) {
        long lost = changes.include(Action.LATE)
                ? policies.changedAt().map(this::count).orElse(0L)
                : 0;
        if (lost == 0) {
            return;
        }
        String fault = "The stored history lacks changes that came after later ones of their key, in " + lost
                + (lost == 1 ? " row." : " rows.");
        if (!batchWins && !stored.target().table().dimension().skipsLateChanges()) {
            throw new Failure(
                    fault
                            + " Add late_changes: skip to go on without them, or rebuild the table from a source that has all changes.");
        }
        warn.accept(fault + " A rebuild from a source that has all changes would put them in.");
    }

    private long count(Column changedAt) {
        Table table = stored.target().table();
        // A late row's lookups find the members of today, which says nothing about its own values.
        List<Column> versioned = policies.attributes(Scd.VERSIONED).stream()
                .filter(column -> table.lookup(column.name()).isEmpty())
                .toList();
        String version =
                "exists (select 1 from " + stored.target().name().quoted() + " d where " + stored.sameKey() + " and ";
        String time = stored.dialect().inUtc("t." + changedAt.quoted(), changedAt.type());
        String heldThen = "%s >= d.%s and %1$s < d.%s".formatted(time, Managed.VALID_FROM, Managed.VALID_TO);
        // A change that happened when it was loaded lies outside its version, which then starts after its own time.
        String startedLate = "t.%1$s <= d.%1$s and %2$s < d.%3$s"
                .formatted(
                        changedAt.quoted(),
                        stored.dialect().inUtc("d." + changedAt.quoted(), changedAt.type()),
                        Managed.VALID_FROM);
        String isNewTime = "not " + version + "d.%1$s = t.%1$s)".formatted(changedAt.quoted());
        String unknownChange = "%s is null and not %s((%s) or (%s)) and not %s)"
                .formatted(Trace.DELETED, version, heldThen, startedLate, stored.differIn(versioned));
        String unknownDelete = "%s is not null and %s%s)".formatted(Trace.DELETED, version, heldThen);
        return Stream.of(unknownChange, unknownDelete)
                .mapToLong(unknown -> stored.session()
                        .count(changes.with(Action.LATE).select("*", "where " + unknown + " and " + isNewTime)))
                .sum();
    }
}
