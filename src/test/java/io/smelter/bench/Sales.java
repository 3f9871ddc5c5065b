package io.smelter.bench;

import java.nio.file.Path;

/** The table that benchmarks load when its shape does not matter. */
final class Sales {
    static final String COLUMNS = "{id: 'int', name: 'text', amount: 'decimal(12,2)', day: 'date', quantity: 'int'}";

    private Sales() {}

    /** The same rows in DuckDB and in PostgreSQL. */
    static String select(int rows) {
        return """
                select i::int as id, 'Customer ' || i::bigint * 7919 %% 50000 as name,
                       (i::bigint * 104729 %% 1000000 * 0.01)::decimal(12,2) as amount,
                       date '2020-01-01' + (i %% 2000)::int as day, (i %% 20)::int as quantity
                from generate_series(1, %d) s(i)""".formatted(rows);
    }

    static String definition(String source) {
        return "source: " + source + "\ncolumns: " + COLUMNS + "\n";
    }

    /** DuckDB's own typed read. */
    static String readCsv(Path file) {
        return "read_csv('" + file + "', header = true, auto_detect = false, columns = " + COLUMNS + ")";
    }
}
