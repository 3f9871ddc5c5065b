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

    record View() implements Write {}

    /** The file runs as it is, outside the one-commit promise. */
    record Script(List<TableName> produces, @Nullable Pattern failOnMessage) implements Write {}
}
