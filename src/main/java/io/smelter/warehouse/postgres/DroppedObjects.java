package io.smelter.warehouse.postgres;

import static io.smelter.error.Message.safe;
import static java.util.Objects.requireNonNull;

import io.smelter.error.ErrorCode;
import io.smelter.error.Failure;
import io.smelter.project.Distribution;
import io.smelter.sql.TableName;
import io.smelter.warehouse.Session;
import io.smelter.warehouse.SqlFailure;
import java.io.BufferedOutputStream;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import org.postgresql.PGConnection;
import org.postgresql.copy.CopyManager;

/**
 * Keeps what one transaction has to drop in order to change a table's columns, and puts it back. PostgreSQL refuses to drop
 * or retype a table that a view reads, and forgets the grants of what is dropped.
 *
 * <ol>
 *   <li>The views that read the table, directly or not, are saved and dropped, and then the table is.
 *   <li>Once every dropped table is there again, the views are made again. A user's view that no longer compiles fails the
 *       load. One of Smelter's own becomes a view that fails when it is read, until its step defines it anew.
 *   <li>Just before the commit, the new table's rows are frozen, since a reader with an older snapshot would otherwise see
 *       it empty. Then grants, indexes and the like are restored, and materialised views are refreshed.
 * </ol>
 */
final class DroppedObjects {
    /** Opens the comment by which a view that Smelter defines is known. */
    static final String OWN_VIEW = "Defined by Smelter: ";

    /** Lists the views that read a relation, each before the views that it reads. */
    private static final String READERS = """
            with recursive readers (oid, depth) as (
                select cast(to_regclass(?) as oid), 0
                union select r.ev_class, depth + 1 from readers
                    join pg_depend d on d.refobjid = readers.oid and d.classid = cast('pg_rewrite' as regclass)
                        and d.refclassid = cast('pg_class' as regclass)
                    join pg_rewrite r on r.oid = d.objid and r.rulename = '_RETURN' and r.ev_class <> readers.oid
                where depth < 100)
            select n.nspname, c.relname from readers join pg_class c using (oid) join pg_namespace n on n.oid = c.relnamespace
            where depth > 0 group by 1, 2 order by max(depth) desc""";

    private final Session session;
    private final ScratchFiles scratch;
    private final Consumer<String> dropper;
    /** Everything that was dropped, as it was before the first drop. */
    private final Map<String, SavedRelation> saved = new LinkedHashMap<>();
    /** What the load has dropped and will make again itself. */
    private final Set<String> awaited = new HashSet<>();
    /** The views to make again, in the order for that. */
    private final Deque<SavedRelation> readers = new ArrayDeque<>();

    private final Set<String> toFreeze = new LinkedHashSet<>();

    /** @param dropper runs a statement that drops a table or a view */
    DroppedObjects(Session session, ScratchFiles scratch, Consumer<String> dropper) {
        this.dropper = dropper;
        this.session = session;
        this.scratch = scratch;
    }

    void drop(String relation) {
        dropReadersOf(relation);
        // A view that is waiting to be made again has been dropped already.
        if (!readers.removeIf(view -> view.name().equals(relation))) {
            dropper.accept(save(relation).drop());
        }
        awaited.add(relation);
    }

    void dropReadersOf(String relation) {
        if (readersOf(relation).isEmpty()) {
            return;
        }
        // Two loads whose tables share a view take turns.
        PostgresCatalog.lock(session, "views");
        for (String name : readersOf(relation)) {
            SavedRelation view = save(name);
            dropper.accept(view.drop());
            readers.push(view);
        }
    }

    private List<String> readersOf(String relation) {
        return session.query(READERS, row -> new TableName(row.getString(1), row.getString(2)).quoted(), relation);
    }

    private SavedRelation save(String name) {
        SavedRelation now = SavedRelation.of(session, name);
        saved.putIfAbsent(name, now);
        return now;
    }

    /** Says whether a view was dropped with what it reads, and has been or will be made again. */
    boolean restores(String view) {
        return saved.containsKey(view) && !awaited.contains(view);
    }

    /** Hears that a table or view has been made, which may be one that was dropped. */
    void madeAgain(String relation) {
        if (awaited.remove(relation)) {
            if (requireNonNull(saved.get(relation)).kind() == SavedRelation.Kind.TABLE) {
                toFreeze.add(relation);
            }
            restoreReadersIfAllAreBack();
        }
    }

    /** Hears that a table has been altered in a way that writes all its rows anew. */
    void rewritten(String table) {
        toFreeze.add(table);
        restoreReadersIfAllAreBack();
    }

    private void restoreReadersIfAllAreBack() {
        if (awaited.isEmpty()) {
            restoreReaders();
        }
    }

    private void restoreReaders() {
        while (!readers.isEmpty()) {
            SavedRelation view = readers.pop();
            attempt(view.create(), "42...").ifPresent(failure -> {
                if (!view.isOwnView()) {
                    throw new Failure(
                            ErrorCode.TABLE_NOT_OWNED.with(
                                    "The view {} reads this table, and would not work with its new columns: {} Change or drop the view, and load again.",
                                    safe(view.name()),
                                    failure.message()),
                            failure);
                }
                // A setting that does not exist fails with its name, and only when the view is read.
                session.execute("create view %s as select %s where current_setting(%s) = ''"
                        .formatted(
                                view.name(),
                                view.placeholder(),
                                session.dialect()
                                        .text("A table that " + view.name()
                                                + " reads has changed, so load the view again")));
            });
            if (view.isOwnView()) {
                markOutdated(view);
            }
        }
    }

    /** Has the view's next step define it anew, since the server has written out the stars of its old definition. */
    private void markOutdated(SavedRelation view) {
        session.execute(
                "comment on view " + view.name() + " is " + session.dialect().text(OWN_VIEW + "to be loaded again"));
    }

    /** Runs a statement, and gives its failure if that has one of these states. The transaction goes on. */
    Optional<SqlFailure> attempt(String sql, String states) {
        List<SqlFailure> failures = new ArrayList<>();
        session.execute("savepoint smelter_restore");
        session.queryUnless(
                failure -> failure.code() != ErrorCode.PERMISSION_DENIED
                        && PostgresErrors.hasState(failure, states)
                        && failures.add(failure),
                sql,
                row -> true);
        session.execute(
                failures.isEmpty()
                        ? "release smelter_restore"
                        : "rollback to smelter_restore; release smelter_restore");
        return failures.stream().findFirst();
    }

    void finish() {
        restoreReaders();
        toFreeze.forEach(this::freeze);
        List<SavedRelation> back = new ArrayList<>(saved.values());
        back.removeIf(relation -> awaited.contains(relation.name()));
        // They were dropped readers first, and a materialised view is refreshed after what it reads.
        Collections.reverse(back);
        back.forEach(this::restoreAttachments);
        saved.clear();
        awaited.clear();
        toFreeze.clear();
    }

    private void restoreAttachments(SavedRelation relation) {
        if (relation.kind() == SavedRelation.Kind.MATERIALIZED_VIEW && relation.isPopulated()) {
            session.execute("refresh materialized view " + relation.name());
        }
        // Default privileges may have granted what had been revoked.
        session.query(
                        "select distinct case grantee when 0 then 'public' else cast(cast(grantee as regrole) as text) end from pg_class, aclexplode(relacl) where oid = to_regclass(?) and grantee <> relowner",
                        row -> row.getString(1),
                        relation.name())
                .forEach(grantee -> session.execute("revoke all on " + relation.name() + " from " + grantee));
        for (SavedRelation.Attachment attachment : relation.attachments()) {
            if (attachment.sql().contains(OWN_VIEW)) {
                continue;
            }
            if (attachment.goesWithColumn()) {
                attempt(attachment.sql(), "42703|42809");
            } else {
                session.execute(attachment.sql());
            }
        }
    }

    /**
     * Writes a table's rows again as frozen ones, which every snapshot sees. Only {@code COPY} can do that. It passes over a
     * table whose truncate or copy would reach other tables or fire triggers, and over a distributed one, whose shards Citus would not freeze. */
    private void freeze(String table) {
        if (session.catalog() instanceof CitusCatalog citus
                && !citus.distributionOf(table).equals(Distribution.LOCAL)) {
            return;
        }
        if (session.number(
                        "select count(*) from pg_class c where oid = to_regclass(?) and relkind = 'r' and not relhastriggers and not relhassubclass and not relrowsecurity",
                        table)
                == 0) {
            return;
        }
        scratch.through(session, file -> {
            String in = "copy " + table + " from stdin (format binary, freeze)";
            CopyManager copy = session.unwrap(PGConnection.class, in).getCopyAPI();
            try (OutputStream out = new BufferedOutputStream(Files.newOutputStream(file))) {
                copy.copyOut("copy " + table + " to stdout (format binary)", out);
            }
            session.execute("truncate " + table);
            try (InputStream rows = Files.newInputStream(file)) {
                return copy.copyIn(in, rows);
            }
        });
    }
}
