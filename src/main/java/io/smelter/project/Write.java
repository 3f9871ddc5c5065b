package io.smelter.project;

import static io.smelter.sql.Names.fold;

import io.smelter.sql.TableName;
import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** How rows get into the table. */
public sealed interface Write {

    /** The word after {@code write:}. */
    default String mode() {
        return fold(getClass().getSimpleName());
    }

    /** Flush and fill. Without {@code truncate}, rows are deleted, so that snapshot readers never wait. */
    record Replace(boolean truncate) implements Write {}

    record Recreate() implements Write {}

    /** Adds rows; with a key, only those of new keys. */
    record Append(ChangedFiles changedFiles) implements Write {}

    /** What an append with no key does with a loaded file whose content has changed. */
    enum ChangedFiles {
        REFUSE,
        REPLACE,
        APPEND
    }

    record Merge(
            Missing missing, boolean flagsDeletes, @Nullable UserSql deletedWhen) implements Write {
        boolean mayDelete(Extract extract) {
            return missing == Missing.DELETE || deletedWhen != null || extract instanceof Extract.ChangeFeed;
        }
    }

    /** What a merge does with a stored key that the source no longer has. */
    enum Missing {
        WARN,
        KEEP,
        DELETE
    }

    /** Replaces the cursor range that was read. */
    record Window() implements Write {}

    record View() implements Write {}

    /** The file runs as it is, outside the one-commit promise. */
    record Script(List<TableName> produces, @Nullable Pattern failOnMessage) implements Write {}
}
