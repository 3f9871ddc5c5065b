package io.smelter.project.graph;

import static org.assertj.core.api.Assertions.assertThat;

import io.smelter.project.ProjectEnvironment;
import io.smelter.project.ProjectFiles;
import io.smelter.project.Table;
import io.smelter.project.read.ProjectReader;
import io.smelter.sql.Engine;
import io.smelter.sql.analysis.Findings;
import io.smelter.sql.analysis.SourceColumn;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Builds random queries of the columns {@code a} and {@code b}, and holds what the analysis claims against DuckDB. */
class AnalysisPropertyTest {
    private static final int ROUNDS = Integer.getInteger("rounds", 250);
    private static final String MACROS = """
            create macro twice(x) as 2 * x;
            create macro total(x) as sum(x) over ();
            create macro above(n) as table select a, b from bronze.t where a > n;
            """;
    private static final List<String> VALUES = List.of(
            "a",
            "b",
            "a",
            "b",
            "a + b",
            "b // 2",
            "twice(a)",
            "coalesce(b, 0)",
            "case when a > 2 then b else 1 end",
            "7",
            "a + @p",
            "(select max(x) from (values (1), (2)) v(x))");
    private static final List<String> RARE_VALUES = List.of(
            "total(b)",
            "a // (select count(*) from bronze.t)",
            "rank() over (order by a)",
            "a + (random() * 1e9)::int");
    private static final List<String> SHAPES = List.of(
            "select <v> as a, <v> as b from <q> s",
            "select <v> as a, <v> as b from <q> s",
            "select a, b from (select *, <v> as c from <q> s) s where c > 2",
            "select * replace (<v> as b) from <q> s",
            "with c as <q> select b as a, a as b from c",
            "select * from <q> s union all select * from <q> s",
            "select a, x as b from <q> s, unnest([b, 1]) u(x)",
            "select a, b from <q> s left join (values (1), (3)) v(k) on k = a",
            "select k as a, b from (values (1), (3)) v(k) left join <q> s on k = a",
            "select k as a, b from <q> s right join (values (1), (3)) v(k) on k = a",
            "select s.a, r.b from <q> s join <q> r on r.a = s.b",
            "select * from <q> s where not exists (select 1 from <q> r where r.a > s.a)",
            "select * from <q> s union select * from <q> s",
            "select * from <q> s except select * from <q> s",
            "select * from <q> s union all select 1, 2",
            "select distinct a, <v> as b from <q> s",
            "select a, sum(b) as b from <q> s group by a",
            "select * from <q> s order by a, b limit 3");

    private final Random random = new Random(15);

    private String pick(List<String> choices) {
        return choices.get(random.nextInt(choices.size()));
    }

    private String query(int depth) {
        if (depth == 0) {
            return pick(List.of("select a, b from bronze.t", "select * from bronze.t", "select * from above(1)"));
        }
        // The first shapes keep rows independent, and so make for the claims that matter most.
        String sql = pick(random.nextBoolean() ? SHAPES : SHAPES.subList(0, 8));
        while (sql.contains("<v>")) {
            sql = sql.replaceFirst("<v>", pick(random.nextInt(12) == 0 ? RARE_VALUES : VALUES));
        }
        while (sql.contains("<q>")) {
            sql = sql.replaceFirst("<q>", "(" + query(random.nextInt(depth)) + ")");
        }
        return sql;
    }

    @Test
    void whatItClaimsHolds() throws SQLException {
        int independent = 0;
        try (Connection connection = DriverManager.getConnection("jdbc:duckdb:");
                Statement duckDb = connection.createStatement()) {
            duckDb.execute("""
                    set threads = 1;
                    create schema bronze;
                    create table stock as select i % 5 as a, nullif(i * 7 % 6, 5) as b, i % 3 = 0 as part from range(12) r(i);
                    create view bronze.t as select a, b from stock;
                    """ + MACROS);
            for (int round = 0; round < ROUNDS; round++) {
                independent += verify(duckDb, query(1 + random.nextInt(3))) ? 1 : 0;
            }
        }
        assertThat(independent).isBetween(ROUNDS / 4, ROUNDS * 3 / 4);
    }

    /** Says whether the rows were claimed to be independent. */
    private static boolean verify(Statement duckDb, String model) throws SQLException {
        Project project = ProjectReader.parse(
                new ProjectFiles(new TreeMap<>(Map.of(
                        "smelter.yaml",
                        "params: {p: int}",
                        "bronze/t.yaml",
                        "source: {file: t.csv}",
                        "routines/r.sql",
                        MACROS,
                        "gold/m.sql",
                        model))),
                new ProjectEnvironment(Engine.DUCKDB, null, Map.of()));
        Table table = project.find("gold.m").orElseThrow();
        Findings findings = project.analysis().of(table).findings();
        assertThat(findings.unknown()).as(model).isEmpty();
        if (findings.dependsOnMoreThanInputs().isPresent()) {
            assertThat(model).contains("random()");
            return false;
        }
        String sql = model.replace("@p", "1");
        List<String> whole = rows(duckDb, "a, b from stock", sql);
        if (findings.dependsOnRowOrder().isEmpty()) {
            assertThat(rows(duckDb, "a, b from stock order by rowid desc", sql))
                    .as(model)
                    .isEqualTo(whole);
        }
        if (model.contains("@p") && project.analysis().paramsThatPickRows(table).isEmpty()) {
            assertThat(rows(duckDb, "a, b from stock", model.replace("@p", "-3")))
                    .as(model)
                    .hasSameSizeAs(whole);
        }
        if (findings.rowsDependOnEachOther().isPresent()) {
            return false;
        }
        assertThat(Stream.concat(
                                rows(duckDb, "a, b from stock where part", sql).stream(),
                                rows(duckDb, "a, b from stock where not part", sql).stream())
                        .sorted())
                .as(model)
                .isEqualTo(whole);

        // A column that neither picks rows nor is in the lineage can be anything.
        SourceColumn b = new SourceColumn(project.find("bronze.t").orElseThrow().name(), "b");
        ProjectAnalysis.ColumnLineage first = project.analysis()
                .lineage(table, any -> Optional.of(List.of("a", "b")))
                .orElseThrow()
                .get(0);
        if (findings.rowFilters().isExact()
                && !findings.rowFilters().columns().contains(b)
                && !first.sources().orElseThrow().contains(b)) {
            String firstColumn = "select a, 0 from (" + sql + ")";
            assertThat(rows(duckDb, "a, 99 as b from stock", firstColumn))
                    .as(model)
                    .isEqualTo(rows(duckDb, "a, b from stock", firstColumn));
        }
        return true;
    }

    private static List<String> rows(Statement duckDb, String input, String sql) throws SQLException {
        duckDb.execute("create or replace view bronze.t as select " + input);
        List<String> rows = new ArrayList<>();
        try (ResultSet result = duckDb.executeQuery(sql)) {
            while (result.next()) {
                rows.add(result.getString(1) + "|" + result.getString(2));
            }
        }
        return rows.stream().sorted().toList();
    }
}
