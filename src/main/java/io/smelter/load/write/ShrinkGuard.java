package io.smelter.load.write;

import static io.smelter.error.Message.safe;

import io.smelter.error.ErrorCode;
import io.smelter.error.Failure;
import io.smelter.error.Message;
import io.smelter.load.table.Target;
import io.smelter.load.table.WriteResult;
import io.smelter.project.Limit;
import io.smelter.project.Lookup;
import io.smelter.project.Scd;
import io.smelter.project.Table;
import io.smelter.project.Write;
import io.smelter.project.WriteTrait;
import io.smelter.project.graph.Project;
import io.smelter.warehouse.Session;

/** Applies {@code max_shrink}: refuses a load that removes too many rows, if a rerun could not bring them back. */
public record ShrinkGuard(Session session, Target target, Project project) {
    private static final long SMALLEST_TABLE_THAT_SHRINKS = 100;

    public void check(WriteResult written) {
        long fewer = written.removed() - written.added();
        if (fewer <= 0 || !(target.hasExternalSource() || losesHistory())) {
            return;
        }
        long after = session.count(target.liveRows());
        long before = after + fewer;
        Limit maxShrink = target.table().safeguards().maxShrink();
        if ((after == 0 || before >= SMALLEST_TABLE_THAT_SHRINKS) && maxShrink.isExceededBy(fewer, before)) {
            throw new Failure(
                    ErrorCode.TABLE_SHRANK,
                    "{} Check that the source is complete; if it is, start a new run with force.",
                    after == 0
                            ? Message.of("This load would empty a table of {} rows.", before)
                            : Message.of(
                                    "This load would shrink the table from {} to {} rows, by more than max_shrink ({}).",
                                    before,
                                    after,
                                    safe(maxShrink)));
        }
    }

    /** Says whether a model's deletes lose something that would not come back once its inputs are right again. */
    private boolean losesHistory() {
        Table table = target.table();
        if (table.isVersioned() || table.has(WriteTrait.REPLACES_RANGE)) {
            return true;
        }
        if (!table.has(WriteTrait.UPDATES_BY_KEY) || target.flagsDeletes()) {
            return false;
        }
        boolean mirrorsItsInputs = table.write().missing() == Write.Missing.DELETE
                && !table.extract().canBackfill();
        return !mirrorsItsInputs
                || table.uses(Scd.FIXED)
                || table.uses(Scd.WITH_PREVIOUS)
                || table.lookups().stream().anyMatch(this::pinsVersion);
    }

    /** Says whether the lookup stores the version that was current when the row arrived, which nothing else records. */
    private boolean pinsVersion(Lookup lookup) {
        return lookup.asOf() == null
                && project.resolver()
                        .find(lookup.dimension().name())
                        .orElseThrow()
                        .isVersioned();
    }
}
