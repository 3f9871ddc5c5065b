package io.smelter.project;

import io.smelter.sql.Names;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;

/** The columns by which Smelter marks each row of the tables that it makes. */
public final class StampColumns {
    public static final String LOADED_AT = "_loaded_at";
    /** It rises in commit order, and so is a cursor that needs no lookback. */
    public static final String LOAD_ID = "_load_id";

    public static final List<String> ALL = List.of(LOADED_AT, LOAD_ID);

    private StampColumns() {}

    public static boolean include(String name) {
        return name.equalsIgnoreCase(LOADED_AT) || name.equalsIgnoreCase(LOAD_ID);
    }

    /** Gives the stamp columns of its source that a table's header names. */
    public static List<String> namedBy(Table table) {
        Rules rules = table.rules();
        List<String> named = Stream.of(
                        rules.key().stream(),
                        Stream.of(rules.latestBy(), table.dimension().changedAt())
                                .filter(Objects::nonNull),
                        table.extract().watermarkOf().stream(),
                        rules.columns().stream().map(ColumnRule::from),
                        table.lookups().stream().flatMap(lookup -> lookup.reads().stream()))
                .flatMap(names -> names)
                .toList();
        return ALL.stream()
                .filter(stamp -> Names.contains(named, stamp)
                        || table.conditions().stream()
                                .anyMatch(sql -> sql.text().names(stamp)))
                .toList();
    }
}
