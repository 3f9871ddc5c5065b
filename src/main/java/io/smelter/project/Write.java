package io.smelter.project;

import io.smelter.sql.TableName;
import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** How rows get into the table. */
public sealed interface Write {

    /** The word after {@code write:}. The control tables store it, and the API serves it. */
    String mode();

    /** What becomes of stored rows that a read lacks. */
    default Missing missing() {
        return Missing.KEEP;
    }

    /** Flush and fill. Without {@code truncate}, rows are deleted, so that snapshot readers never wait. */
    record Replace(boolean truncate) implements Write {
        @Override
        public String mode() {
            return "replace";
        }
    }

    record Recreate() implements Write {
        @Override
        public String mode() {
            return "recreate";
        }
    }

    /** Adds rows; with a key, only those of new keys. */
    record Append(ChangedFiles changedFiles, SameContent sameContent) implements Write {
        @Override
        public String mode() {
            return "append";
        }
    }

    /** What an append with no key does with a new file that has the content of a loaded one. */
    enum SameContent {
        ASK,
        SKIP,
        LOAD
    }

    /** What an append with no key does with a loaded file whose content has changed. */
    enum ChangedFiles {
        REFUSE,
        REPLACE,
        APPEND
    }

    record Merge(
            Missing missing, boolean flagsDeletes, @Nullable UserSql deletedWhen) implements Write {

        @Override
        public String mode() {
            return "merge";
        }

        public boolean mayDelete(Extract extract) {
            return missing == Missing.DELETE || deletedWhen != null || extract instanceof Extract.ChangeFeed;
        }
    }

    /** What becomes of stored rows that the source no longer has. Unstated, a merge warns and a window asks. */
    enum Missing {
        UNSTATED,
        KEEP,
        DELETE
    }

    /** Replaces the rows of the cursor values that were read. */
    record Window(Missing missing) implements Write {
        @Override
        public String mode() {
            return "window";
        }
    }

    record View() implements Write {
        @Override
        public String mode() {
            return "view";
        }
    }

    /** The file runs as it is, outside the one-commit promise. */
    record Script(List<TableName> produces, @Nullable Pattern failOnMessage) implements Write {
        @Override
        public String mode() {
            return "script";
        }
    }
}
