package io.smelter.control.maintenance;

import io.smelter.control.queue.RunQueue;
import io.smelter.project.ProjectFiles;
import io.smelter.project.Secrets;
import io.smelter.project.read.StoredProject;
import io.smelter.warehouse.Session;
import java.util.regex.Pattern;

/** Removes the secrets that version 1 of the control tables stored. */
public record StoredSecrets(Session session) {
    /** A row of {@code etl.counters} that is there until the removed text has also been erased from the storage. */
    private static final String TO_ERASE = "secrets to erase";

    private static final Pattern SUSPECT_COMMENT = Pattern.compile("(?i)#.*(pass|pwd|secret|token|://)");

    private record StepError(long runId, int step, String text) {}

    void remove() {
        boolean found = removeFromErrors();
        for (String hash : session.query("select hash from etl.projects", row -> row.getString(1))) {
            found |= removeFromProject(hash);
        }
        if (found) {
            session.execute("insert into etl.counters values (?, 0)", TO_ERASE);
        }
    }

    /**
     * Stores a project again without its secrets. The old hash is deleted too, since it would let anyone test guesses
     * at a password.
     */
    private boolean removeFromProject(String hash) {
        RunQueue queue = new RunQueue(session);
        ProjectFiles written = queue.projectFiles(hash);
        StoredProject stored = new StoredProject(written);
        if (stored.hash().equals(hash)) {
            return false;
        }
        queue.store(stored);
        session.execute("update etl.runs set project_hash = ? where project_hash = ?", stored.hash(), hash);
        session.execute("delete from etl.projects where hash = ?", hash);
        return stored.files().texts().values().stream().anyMatch(StoredProject::hasMarker)
                || written.texts().values().stream().anyMatch(SUSPECT_COMMENT.asPredicate());
    }

    /** Hides the secrets in stored errors, since an engine's error may quote its statement. */
    private boolean removeFromErrors() {
        boolean found = false;
        for (StepError error : session.query(
                "select run_id, step, error from etl.steps where status = 'failed' and (lower(error) like '%password%'"
                        + " or lower(error) like '%pwd%' or lower(error) like '%secret%')",
                row -> new StepError(row.getLong(1), row.getInt(2), row.getString(3)))) {
            String hidden = Secrets.hideInSql(error.text());
            if (!hidden.equals(error.text())) {
                session.execute(
                        "update etl.steps set error = ? where run_id = ? and step = ?",
                        hidden,
                        error.runId(),
                        error.step());
                found = true;
            }
        }
        return found;
    }

    public boolean needErasing() {
        return session.number("select count(*) from etl.counters where name = ?", TO_ERASE) > 0;
    }

    public void erased() {
        session.execute("delete from etl.counters where name = ?", TO_ERASE);
    }
}
