package io.smelter.warehouse;

import io.smelter.sql.Values;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Rows that are read once, one at a time. Values are those that {@code Values} knows, and ints and floats. */
public interface Rows extends AutoCloseable {

    List<Column> columns();

    /** Gives the next row, or null after the last. */
    @Nullable
    Object @Nullable [] next();

    @Override
    void close();

    /** Reads the remaining rows, up to a limit, as JSON would hold them. */
    default List<Map<String, @Nullable Object>> toMaps(int limit) {
        List<Map<String, @Nullable Object>> maps = new ArrayList<>();
        for (Object[] row; maps.size() < limit && (row = next()) != null; ) {
            Map<String, @Nullable Object> map = new LinkedHashMap<>();
            for (int i = 0; i < row.length; i++) {
                String name = columns().get(i).name();
                map.put(name.isEmpty() || map.containsKey(name) ? "column" + (i + 1) : name, Values.forJson(row[i]));
            }
            maps.add(map);
        }
        return maps;
    }
}
