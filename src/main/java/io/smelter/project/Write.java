package io.smelter.project;

import io.smelter.sql.TableName;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** How rows get into the table. */
public sealed interface Write {

    /** Gives the word after {@code write:}. The control tables store it, and the API serves it. */
    String mode();

    /** Gives what becomes of stored rows that a read lacks. */
    default Missing missing() {
        return Missing.KEEP;
    }

    /** Gives what it does to the table. */
    Set<WriteTrait> traits();

    /** Gives the condition that marks a row as the delete of its key, if there is one. */
    default @Nullable UserSql deletedWhen() {
        return null;
    }

    /** Gives the columns of the parents whose rows a batch replaces together, if it does. */
    default List<String> within() {
        return List.of();
    }

    /** Says whether the table may be emptied by truncating it, and not only by deleting its rows. */
    default boolean truncate() {
        return true;
    }

    /** Gives what becomes of a loaded file whose content has changed. */
    default ChangedFiles changedFiles() {
        return ChangedFiles.REFUSE;
    }

    /**
     * Empties the table and fills it. Without {@code truncate} it deletes the rows, so that snapshot readers never
     * wait.
     */
    record Replace(boolean truncate) implements Write {
        @Override
        public String mode() {
            return "replace";
        }

        @Override
        public Set<WriteTrait> traits() {
            return Set.of(WriteTrait.STORES_ROWS, WriteTrait.STARTS_EMPTY);
        }
    }

    record Recreate() implements Write {
        @Override
        public String mode() {
            return "recreate";
        }

        @Override
        public Set<WriteTrait> traits() {
            return Set.of(WriteTrait.STORES_ROWS, WriteTrait.STARTS_EMPTY, WriteTrait.DROPS_TABLE);
        }
    }

    /** Adds rows; with a key, only those of new keys. */
    record Append(ChangedFiles changedFiles, SameContent sameContent) implements Write {
        @Override
        public String mode() {
            return "append";
        }

        @Override
        public Set<WriteTrait> traits() {
            return Set.of(WriteTrait.STORES_ROWS, WriteTrait.INSERTS_ONLY);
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
            Missing missing, boolean flagsDeletes, @Nullable UserSql deletedWhen, List<String> within)
            implements Write {

        @Override
        public String mode() {
            return "merge";
        }

        @Override
        public Set<WriteTrait> traits() {
            return Set.of(WriteTrait.STORES_ROWS, WriteTrait.UPDATES_BY_KEY);
        }

        public boolean mayDelete(Extract extract) {
            return missing == Missing.DELETE || deletedWhen != null || extract instanceof Extract.ChangeFeed;
        }
    }

    /**
     * What becomes of stored rows that the source no longer has. If it is unstated, a merge warns and a window fails.
     */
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

        @Override
        public Set<WriteTrait> traits() {
            return Set.of(WriteTrait.STORES_ROWS, WriteTrait.REPLACES_RANGE);
        }
    }

    record View() implements Write {
        @Override
        public String mode() {
            return "view";
        }

        @Override
        public Set<WriteTrait> traits() {
            return Set.of(WriteTrait.VIRTUAL);
        }
    }

    /** Runs the file as it is, outside the unit's transaction. */
    record Script(List<TableName> produces, @Nullable Pattern failOnMessage) implements Write {
        @Override
        public String mode() {
            return "script";
        }

        @Override
        public Set<WriteTrait> traits() {
            return Set.of(WriteTrait.UNMANAGED);
        }
    }
}
