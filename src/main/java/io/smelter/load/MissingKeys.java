package io.smelter.load;

import static java.util.stream.Collectors.joining;

import io.smelter.project.Write;
import io.smelter.source.Workspace;
import io.smelter.warehouse.Dialect;
import io.smelter.warehouse.Query;
import io.smelter.warehouse.Session;
import java.util.Map;

/** The stored keys that a complete read lacked. */
final class MissingKeys {
    private final Workspace workspace;
    private final Session session;
    private final Target target;
    private final Landing landing;
    private final Stamp stamp;
    private long found;
    private long deleted;

    MissingKeys(Workspace workspace, Target target, Landing landing, Stamp stamp) {
        this.workspace = workspace;
        this.session = workspace.load();
        this.target = target;
        this.landing = landing;
        this.stamp = stamp;
    }

    long found() {
        return found;
    }

    long deleted() {
        return deleted;
    }

    /** Before the changes are applied. */
    void handle(Write.Missing policy, Stage stage, Changes changes) {
        Dialect dialect = session.dialect();
        // When every live row was matched, the counts alone show that none is missing.
        if (!changes.severalPerKey()
                && session.count(target.liveRows()) == stage.count(Verdict.ACCEPTED) - changes.unmatched()) {
            return;
        }
        // A rejected row is not missing.
        String lacked = "not exists (select 1 from "
                + stage.with(Verdict.ACCEPTED, Verdict.REJECTED).from() + " where " + landing.sameKey(dialect, "d", "t")
                + ")";
        found = session.count(
                Query.of("select 1 as one from (" + target.liveRows().sql() + ") d where " + lacked));
        if (found == 0 || policy == Write.Missing.KEEP) {
            return;
        }
        String keyless = landing.key().stream()
                .map(column -> column.quoted() + " is null")
                .collect(joining(" or "));
        String gone = found + (found == 1 ? " stored key is" : " stored keys are") + " no longer in the source";
        if (policy == Write.Missing.WARN) {
            workspace.warn(gone + ", and stay" + (found == 1 ? "s" : "")
                    + " in the table. Add missing: delete or missing: keep to say what is wanted.");
        } else if (session.exists(stage.with(Verdict.REJECTED).select("*", "where " + keyless))) {
            workspace.warn(gone + ", unless it is in a rejected row whose key is unreadable. None was deleted.");
        } else {
            deleted = session.execute(deletion(lacked + " and " + Managed.isRealMember(target.table())));
        }
    }

    private String deletion(String lacked) {
        Dialect dialect = session.dialect();
        String yes = dialect.truth(true);
        if (target.table().isVersioned()) {
            String time = "case when %1$s > %2$s then %1$s else %2$s end"
                    .formatted("d." + Managed.VALID_FROM, stamp.time(dialect));
            return stamp.update(
                    target,
                    Versions.closing(target, time, yes),
                    "",
                    lacked + " and d." + Managed.IS_CURRENT + " = " + yes);
        }
        return target.flagsDeletes()
                ? stamp.update(
                        target,
                        Map.of(Managed.IS_DELETED, yes),
                        "",
                        lacked + " and d." + Managed.IS_DELETED + " = " + dialect.truth(false))
                : dialect.delete(target.name(), lacked);
    }
}
