package io.smelter.bench;

import io.smelter.source.input.DataFile;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;

/** The files that {@code sql/} reads: those in the folder that {@code -Dcourse} names, or else made-up ones. */
final class CourseFiles {
    private static final List<String> FILES = List.of(
            "source_crm/cust_info.csv",
            "source_crm/prd_info.csv",
            "source_crm/sales_details.csv",
            "source_erp/cust_az12.csv",
            "source_erp/loc_a101.csv",
            "source_erp/px_cat_g1v2.csv");

    /** What gives each copy customers and orders of its own. The products are there once. */
    private static final Map<String, String> SHIFTS = Map.of(
            "cust_info", "cst_id::int + shift as cst_id, shifted(cst_key, shift) as cst_key",
            "sales_details", "shifted(sls_ord_num, shift) as sls_ord_num, sls_cust_id::int + shift as sls_cust_id",
            "cust_az12", "shifted(cid, shift) as cid",
            "loc_a101", "shifted(cid, shift) as cid");

    private static final String SHIFTED = """
            create macro digits(code) as regexp_extract(code, '\\d+$');
            create macro shifted(code, shift) as if(digits(code) = '', code, left(code, -length(digits(code)))
                || printf('%0' || length(digits(code)) || 'd', digits(code)::bigint + shift))""";

    private CourseFiles() {}

    /** Writes them so many times over into the folder, and returns that. */
    static Path copies(int times, Path folder) throws IOException, SQLException {
        String given = System.getProperty("course");
        try (Connection engine = DriverManager.getConnection("jdbc:duckdb:")) {
            Bench.execute(engine, SHIFTED + ";" + (given == null ? Bench.script("course.sql") : ""));
            for (String file : FILES) {
                String table = file.replaceAll(".*/|\\.csv", "");
                String rows = given == null
                        ? table
                        : "read_csv('%s', all_varchar = true)"
                                .formatted(DataFile.matching(Path.of(given), file)
                                        .get(0)
                                        .path());
                String select = SHIFTS.containsKey(table)
                        ? ("select t.* exclude (line) replace (%s) from (select *, row_number() over () as line from %s) t,"
                                        + " (select range * 100000 as shift from range(%d)) order by shift, line")
                                .formatted(SHIFTS.get(table), rows, times)
                        : "from " + rows;
                Files.createDirectories(folder.resolve(file).getParent());
                Bench.execute(engine, "copy (%s) to '%s' (new_line '\\r\\n')".formatted(select, folder.resolve(file)));
            }
        }
        return folder;
    }
}
