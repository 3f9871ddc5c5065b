package io.smelter.project.graph;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.smelter.project.ProjectEnvironment;
import io.smelter.project.ProjectFiles;
import io.smelter.project.Table;
import io.smelter.project.read.ProjectFolderReader;
import io.smelter.project.read.ProjectReader;
import io.smelter.sql.Engine;
import io.smelter.sql.analysis.Findings;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** What the analysis proves of a table's SQL, and what it leaves unknown. */
class ProjectAnalysisTest {
    private static final Map<String, List<String>> COLUMNS = Map.of(
            "bronze.a", List.of("id", "n", "name", "_loaded_at", "_load_id"),
            "bronze.b", List.of("id", "city"),
            "silver.v", List.of("id", "twice"));

    private static Project project(Engine engine, String path, String definition) {
        SortedMap<String, String> files = new TreeMap<>();
        files.put("smelter.yaml", """
                params: {p: int, q: int}
                connections: {erp: {url: 'jdbc:postgresql://localhost/erp'}, crm: {url: 'jdbc:sqlserver://localhost'}}
                """);
        files.put("bronze/a.yaml", "source: {file: a.csv}");
        files.put("bronze/b.yaml", "source: {file: b.csv}\ntarget: dev.b2");
        files.put("silver/v.sql", "/*--- write: view ---*/ select id, n * 2 as twice from bronze.a");
        files.put("routines/r.duckdb.sql", """
                create or replace macro plus(x, y := 1) as x + y;
                create or replace macro total(x) as sum(x) over ();
                create or replace macro age_of(d) as current_date - d;
                create or replace macro above(least) as table select * from bronze.a where n > least;
                create or replace view firsts (k) as select id from bronze.a limit 3;
                create macro if not exists old(x) as x;
                """);
        files.put("routines/r.sqlserver.sql", """
                create or alter function dbo.plus(@x int, @y decimal(9, 2) = 1) returns int as begin return @x + @y; end
                GO
                create function dbo.above(@least int) returns table as return (select * from bronze.a where n > @least)
                GO
                create function dbo.steps(@x int) returns int as begin declare @y int = 1; return @x + @y; end
                """);
        files.put(path, definition.replace('⏎', '\n'));
        return ProjectReader.parse(new ProjectFiles(files), new ProjectEnvironment(engine, "dw", Map.of()));
    }

    private static Findings findings(Engine engine, String model) {
        Project project = project(engine, "gold/m.sql", model);
        return project.analysis().of(project.find("gold.m").orElseThrow()).findings();
    }

    /** What does not hold of the SQL, in one word each. */
    private static String summary(Findings findings) {
        return findings.unknown().isPresent()
                ? "unknown"
                : Stream.of(
                                findings.groupsDependOnEachOther()
                                        .map(why -> "mixes")
                                        .or(() ->
                                                findings.rowsDependOnEachOther().map(why -> "groups")),
                                findings.dependsOnMoreThanInputs().map(why -> "changes"),
                                findings.dependsOnRowOrder().map(why -> "ordered"))
                        .flatMap(Optional::stream)
                        .collect(joining(" "));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '¦', quoteCharacter = '`', emptyValue = "", textBlock = """
            DUCKDB    ¦ ``       ¦ select id, trim(name) || 'limit' as "over", n::text, n // 2, n ** 2 from bronze.a where n in (1, @p) order by 1
            DUCKDB    ¦ ``       ¦ select case when name ilike 'a%' then -n end, try_cast(n as decimal(9,2)), name[1], extract(year from date '2026-01-01' + interval 2 day), substring(name from 1 for 2), name ->> '$.a' from bronze.a where n is distinct from 1 and not n between 1 and 2
            DUCKDB    ¦ ``       ¦ with o as (select * exclude (n) from bronze.a) select plus(id) from o union all select id from dev.b2
            DUCKDB    ¦ ``       ¦ select id, x from above(3), unnest([1, 2]) u(x) left join (values (1, 'a'), (2, 'b')) v(k, w) on k = id
            DUCKDB    ¦ ``       ¦ select * from silver.v /* a /* nested */ limit 1 */
            DUCKDB    ¦ groups   ¦ select n, count(*), sum(id) filter (where id > 1) from bronze.a group by all
            DUCKDB    ¦ groups   ¦ select distinct n from bronze.a
            DUCKDB    ¦ groups   ¦ select id from bronze.a union select id from bronze.b
            DUCKDB    ¦ mixes    ¦ select 100 * n // (select sum(n) from bronze.a) from bronze.a
            DUCKDB    ¦ mixes    ¦ select total(n) from bronze.a
            DUCKDB    ¦ mixes    ¦ select id from bronze.a qualify row_number() over (partition by n order by id desc) = 1
            DUCKDB    ¦ mixes    ¦ select id from bronze.a union all select 1
            DUCKDB    ¦ mixes    ¦ select id from bronze.a except select id from bronze.b
            DUCKDB    ¦ mixes    ¦ select * from range(3) r(i) left join bronze.a on id = i
            DUCKDB    ¦ mixes    ¦ /*--- where: id in (select id from bronze.b) ---*/ select id from bronze.a
            DUCKDB    ¦ mixes    ¦ with recursive r(i) as (select 1 union all select i + 1 from r where i < 5) select i from r
            DUCKDB    ¦ mixes ordered  ¦ select k from firsts
            DUCKDB    ¦ mixes ordered  ¦ select distinct on (n) id from bronze.a order by n, id
            DUCKDB    ¦ mixes ordered  ¦ select row_number() over () from bronze.a
            DUCKDB    ¦ groups ordered ¦ select string_agg(name, ',') from bronze.a
            DUCKDB    ¦ changes  ¦ select id from bronze.a where n < random()
            DUCKDB    ¦ changes  ¦ select age_of(n) from bronze.a
            DUCKDB    ¦ changes  ¦ select localtimestamp
            DUCKDB    ¦ changes  ¦ /*--- reject_when: {future: d > now()} ---*/ select n as d from bronze.a
            DUCKDB    ¦ mixes changes ordered ¦ select * from 'rates.csv'
            DUCKDB    ¦ mixes changes ordered ¦ select * from other.bronze.a
            DUCKDB    ¦ unknown  ¦ select * from read_csv('rates.csv')
            DUCKDB    ¦ unknown  ¦ select mine(n) from bronze.a
            DUCKDB    ¦ unknown  ¦ select old(n) from bronze.a
            DUCKDB    ¦ unknown  ¦ select rowid from bronze.a
            DUCKDB    ¦ unknown  ¦ select id from bronze.a tablesample system (10)
            DUCKDB    ¦ unknown  ¦ select id from bronze.a using sample 10
            DUCKDB    ¦ unknown  ¦ select * from (select 1 as id) anti join bronze.a using (id)
            DUCKDB    ¦ unknown  ¦ select * from range(3) positional join bronze.a
            DUCKDB    ¦ unknown  ¦ select n from bronze.a group by rollup (n)
            DUCKDB    ¦ unknown  ¦ select id from bronze.a union all by name select id from bronze.b
            DUCKDB    ¦ unknown  ¦ pivot bronze.a on name using sum(n)
            SQLSERVER ¦ ``       ¦ select [the id] = dbo.plus(id, 2), dateadd(day, 1, n), convert(varchar(9), n, 112), try_convert(int, name), iif(n > 1, N'a', 'b'), cast(n as nvarchar(max)) from [bronze].[a] with (nolock) option (recompile)
            SQLSERVER ¦ ``       ¦ select a.id, s.value from dbo.above(1) a outer apply string_split(a.name, ',') s
            SQLSERVER ¦ mixes ordered ¦ select top (3) id from bronze.a order by n
            SQLSERVER ¦ changes  ¦ select datediff(day, n, getdate()) from dw.bronze.a
            SQLSERVER ¦ unknown  ¦ select dbo.steps(n) from bronze.a
            SQLSERVER ¦ unknown  ¦ select @@spid
            SQLSERVER ¦ unknown  ¦ select next value for dbo.s from bronze.a
            SQLSERVER ¦ unknown  ¦ select name from bronze.a for xml path('')
            """)
    void itProvesOnlyWhatItCanFollow(Engine engine, String expected, String model) {
        Findings findings = findings(engine, model);

        assertThat(summary(findings)).as("%s %s", model, findings.unknown()).isEqualTo(expected);
    }

    @Test
    void itNamesTheTablesThatAreReadThroughViewsAndTargets() {
        assertThat(findings(Engine.DUCKDB, "select 1 from silver.v, dev.b2").tables())
                .map(Object::toString)
                .containsExactly("silver.v", "bronze.a", "bronze.b");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '¦', quoteCharacter = '`', textBlock = """
            DUCKDB    ¦ id=a.id n=a.n name=a.name       ¦ select * from bronze.a
            DUCKDB    ¦ id=a.id+b.id n=a.n name=a.name city=b.city ¦ select * from bronze.a join bronze.b using (id)
            DUCKDB    ¦ x=a.n+b.city one= y=a.n+b.city  ¦ select n || city as x, 1 as one, upper(x) as y from bronze.a, bronze.b
            DUCKDB    ¦ id=a.n name=a.name              ¦ select t.* exclude (n) replace (n + 1 as id) from bronze.a t
            DUCKDB    ¦ k=a.id+b.id w=a.n+b.city        ¦ with u(k, w) as (select * from silver.v union select * from dev.b2) select * from u
            DUCKDB    ¦ p=a.id+a.n at=a._loaded_at      ¦ select plus(id, n) as p, _loaded_at as at, _load_id from above(0)
            DUCKDB    ¦ r=a.id+a.n+a.name               ¦ select sum(n) over w as r from bronze.a window w as (partition by name order by id)
            DUCKDB    ¦ id=a.id odd=? far=?             ¦ select bronze.a.id, mine(n) as odd, o.z as far from bronze.a, outside o
            DUCKDB    ¦ none                            ¦ select * from outside
            SQLSERVER ¦ total=a.id+a.n d=a.n            ¦ select total = id * n, dateadd(day, 1, n) d from bronze.a
            """)
    void itTracesEachColumn(Engine engine, String expected, String model) {
        Project project = project(engine, "gold/m.sql", model);

        assertThat(spelt(
                        project.analysis().lineage(project.find("gold.m").orElseThrow(), ProjectAnalysisTest::columns)))
                .isEqualTo(expected);
    }

    private static Optional<List<String>> columns(Table table) {
        return Optional.ofNullable(COLUMNS.get(table.name().key()));
    }

    private static String spelt(Optional<List<ProjectAnalysis.ColumnLineage>> lineage) {
        return lineage.map(columns -> columns.stream()
                        .map(column -> column.column() + "="
                                + column.sources()
                                        .map(sources -> sources.stream()
                                                .map(source -> source.table().table() + "." + source.column())
                                                .sorted()
                                                .collect(joining("+")))
                                        .orElse("?"))
                        .collect(joining(" ")))
                .orElse("none");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '¦', quoteCharacter = '`', emptyValue = "", textBlock = """
            m.sql  ¦ p   ¦ select id, @q as tag from bronze.a where n > @P
            m.sql  ¦ p   ¦ with o as (select id, n * @p as x, n * @q as y from bronze.a) select * from o where x > 1
            m.sql  ¦ p   ¦ select n // @p, sum(n * @q) from bronze.a group by 1
            m.sql  ¦ p   ¦ select a.id, @q from bronze.a a join bronze.b b on a.id = b.id + @p
            m.sql  ¦ p   ¦ select id, plus(n, @q) from above(@p)
            m.sql  ¦ p   ¦ select id, @q from bronze.a limit @p
            m.sql  ¦ p q ¦ select distinct @p, @q from bronze.a
            m.sql  ¦ p q ¦ select mine(@p), @q from bronze.a
            m.sql  ¦ p   ¦ /*---⏎key: [k]⏎columns: {k: {from: x}}⏎---*/ select id + @p as x, @q as y from bronze.a
            m.sql  ¦ p   ¦ /*---⏎where: x > 0⏎checks: [{expect: y > @q}]⏎---*/ select *, id + @p as x, @q as y from bronze.a
            m.sql  ¦ ``  ¦ select id, @p from bronze.a
            m.yaml ¦ p   ¦ source: {file: m.csv}⏎reject_when: {low: n < @p}
            m.yaml ¦ p   ¦ source: {url: "https://example.com/{p}.csv"}
            m.yaml ¦ p   ¦ source: {connection: erp, query: "select id, @q as y from public.t where n > @p"}
            m.yaml ¦ p   ¦ source: {connection: crm, query: "select [at] = n + @p, y = @q from t where n > @watermark"}⏎extract: {cursor: at}⏎write: window
            m.yaml ¦ p q ¦ source: {connection: crm, query: "exec dbo.extract @p, @q"}
            """)
    void itTellsTheParamsThatPickRows(String file, String expected, String definition) {
        Project project = project(Engine.DUCKDB, "gold/" + file, definition);

        assertThat(project.analysis().paramsThatPickRows(project.find("gold.m").orElseThrow()).stream()
                        .sorted()
                        .collect(joining(" ")))
                .as(definition)
                .isEqualTo(expected);
    }

    @ParameterizedTest
    @EnumSource(Engine.class)
    void itFollowsEveryTableOfTheCourse(Engine engine) {
        ProjectEnvironment surroundings = new ProjectEnvironment(engine, "dw", Map.of());
        Project project = ProjectReader.parse(ProjectFolderReader.read(Path.of("sql"), surroundings), surroundings);

        assertThat(project.tables())
                .allSatisfy(table -> assertThat(
                                project.analysis().of(table).findings().dependsOnMoreThanInputs())
                        .as("%s", table.name())
                        .isEmpty());
    }

    @Test
    @Timeout(60)
    void deepNestingEndsInAnAnswer() {
        String nested = IntStream.range(0, 40)
                .mapToObj(i -> "")
                .reduce("random()", (inner, unused) -> "coalesce((case when (" + inner + ") > 1 then n end), 0)");

        assertThat(findings(Engine.DUCKDB, "select " + nested + " from bronze.a")
                        .dependsOnMoreThanInputs())
                .isPresent();
        assertThat(findings(Engine.DUCKDB, "select random()" + " + n".repeat(50_000) + " from bronze.a")
                        .dependsOnMoreThanInputs())
                .isPresent();
    }
}
