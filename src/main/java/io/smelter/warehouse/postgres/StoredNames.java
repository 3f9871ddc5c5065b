package io.smelter.warehouse.postgres;

import io.smelter.sql.Engine;
import io.smelter.sql.Names;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;

/**
 * Remembers the letter case of the schemas, tables and columns that the catalog has seen. Definitions match names in any
 * case and PostgreSQL does not, so a table that was made as {@code "Sales"."Orders"} has to be quoted just so.
 */
final class StoredNames {
    private final Map<List<String>, String> byFoldedPath = new ConcurrentHashMap<>();

    /** Notes the last name of a path, which is a schema, then a table, then a column. */
    void note(String... path) {
        byFoldedPath.put(folded(path), path[path.length - 1]);
    }

    void forget(String... path) {
        byFoldedPath.remove(folded(path));
    }

    /** Gives the last name of a path as it is stored, or else as it would be. */
    String of(String... path) {
        String stored = byFoldedPath.get(folded(path));
        return stored == null ? Engine.POSTGRES.identifier(path[path.length - 1]) : stored;
    }

    private static List<String> folded(String... path) {
        return Stream.of(path).map(Names::fold).toList();
    }
}
