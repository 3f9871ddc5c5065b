package io.smelter.sql.analysis;

import io.smelter.sql.SqlText;
import io.smelter.sql.TableName;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Says what the name of a table, view or function stands for. */
@FunctionalInterface
public interface Definitions {
    /** Defines nothing, as for SQL that runs in another database. */
    Definitions NONE = (database, name) -> Optional.empty();

    /** Finds a definition, or nothing for a name that the project does not define. */
    Optional<Definition> find(@Nullable String database, TableName name);

    sealed interface Definition {}

    /**
     * A table with rows of its own.
     *
     * @param columns absent where they are not known
     * @param hidden the columns that it has besides, which {@code *} does not list
     */
    record Stored(TableName name, Optional<List<String>> columns, List<String> hidden) implements Definition {}

    /** A model that is kept as a view. */
    record ModelView(TableName name, SqlText query) implements Definition {}

    /** A view, macro or function, by the statement that creates it. */
    record Created(SqlText statement) implements Definition {}
}
