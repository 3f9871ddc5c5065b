package io.smelter.project;

import static org.assertj.core.api.Assertions.assertThat;

import io.smelter.error.Problem;
import io.smelter.project.graph.Project;
import io.smelter.project.read.ProjectReader;
import io.smelter.sql.Engine;
import io.smelter.sql.SqlType;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A project that is wrong gets a sentence with the file, the line and the fix. */
class ProjectProblemsTest {
    private static final String SETTINGS =
            "connections: {erp: {url: 'jdbc:postgresql://localhost/erp'}}\nparams: {day: date}";

    private static Project parse(Engine engine, String... pathsAndTexts) {
        SortedMap<String, String> files = new TreeMap<>(Map.of("smelter.yaml", SETTINGS));
        for (int i = 0; i < pathsAndTexts.length; i += 2) {
            files.put(pathsAndTexts[i], pathsAndTexts[i + 1].replace('⏎', '\n'));
        }
        return ProjectReader.parse(
                new ProjectFiles(files), new ProjectEnvironment(engine, "dw", Map.of("SET", "here")));
    }

    private static List<String> problems(String... pathsAndTexts) {
        try {
            parse(Engine.DUCKDB, pathsAndTexts);
            return List.of();
        } catch (ProjectException e) {
            return e.problems().stream().map(Problem::toString).toList();
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            colums: {a: int}                                     | 2 | Did you mean 'columns'?
            columns:⏎  a: integr                                 | 3 | Unknown type 'integr'.
            columns:⏎  a: {type: int, requird: true}             | 3 | Did you mean 'required'?
            columns: {a: decimal}                                | 2 | as in decimal(12,2)
            columns: {a: int, A: int}                            | 2 | declared twice
            columns: {a: {type: date, format: dd/mm/yyyy}}       | 2 | Months are MM
            key: [a]⏎key: [b]                                    | 3 | given twice
            write: marge                                         | 2 | Did you mean 'merge'?
            write: view                                          | 2 | is for SQL files
            max_rejects: lots                                    | 2 | such as 2%
            description: ${UNSET}                                | 2 | UNSET is not set
            latest_by: a                                         | 2 | Add key
            key: [a, b]⏎distribute_by: c                         | 3 | Distribute by a or b.
            key: a⏎surrogate_key: k⏎distribute_by: a             | 4 | Use distribute_by: all
            columns: {a: {store: false}}⏎distribute_by: a        | 3 | is not stored from the source
            columns: {a: {from: _file}}⏎distribute_by: a         | 3 | when a file is renamed
            columns: {a: {mask: last4}}⏎distribute_by: a         | 3 | Use mask: hash
            target: etl.runs                                     | 2 | control tables
            depends_on: [bronze.tt]                              | 2 | Did you mean 'bronze.t'?
            checks:⏎  - uniqe: [a]                               | 3 | Did you mean 'unique'?
            checks: [{rows: {min: 2, max: 1}}]                   | 2 | at least 2 and at most 1
            where: a > @dya                                      | 2 | Did you mean 'day'?
            key: [a⏎write: merge                                 | 3 | not valid YAML
            missing: delete                                      | 2 | use write: merge
            write: merge                                         | 2 | Add key
            write: window                                        | 2 | Add extract: {cursor
            extract: {cursor: a}                                 | 2 | would lose rows
            extract: {cursor: a}⏎write: append                   | 2 | would repeat rows
            extract: {cursor: a, lookback: soon}⏎write: window   | 2 | Write 30s, 5m
            extract: {cursor: a}⏎write: window⏎max_rejects: 1    | 4 | a rejected row would be lost
            extract: new_files                                   | 2 | Use write: append or merge
            extract: new_files⏎write: merge⏎key: a⏎missing: delete | 5 | never all the rows
            extract: {cdc: x}⏎write: merge⏎key: a                | 2 | one table of a SQL Server
            write: merge⏎key: a⏎deletes: flag                    | 4 | Nothing here deletes
            write: append⏎key: a⏎changed_files: replace          | 4 | with no key
            write: merge⏎key: a⏎columns: {a: {store: false}}     | 4 | Remove its 'store: false'
            """)
    void ofAFileTable(String keys, int line, String fix) {
        assertThat(problems("bronze/t.yaml", "source: {file: t.csv}⏎" + keys))
                .singleElement()
                .asString()
                .startsWith("bronze/t.yaml:" + line + ": ")
                .contains(fix);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            {fiel: t.csv}                                   | Did you mean 'file'?
            {file: ../t.csv}                                | leaves the data folder
            {file: t.csv, header: false}                    | 'columns' must list
            {file: t.csv, encoding: ansi}                   | windows-1252
            {connection: epr, table: t}                     | Did you mean 'erp'?
            {connection: erp}                               | either 'table' or 'query'
            {connection: erp, query: select @watermark}     | needs a cursor
            {calendar: {from: 2026-02-01, to: 2026-01-01}}  | earlier day to a later one
            """)
    void ofASource(String source, String fix) {
        assertThat(problems("bronze/t.yaml", "source: " + source))
                .allMatch(problem -> problem.startsWith("bronze/t.yaml:1: "))
                .anyMatch(problem -> problem.contains(fix));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            -- about⏎/*---⏎wirte: view⏎---*/ select 1        | silver/m.sql:3: Unknown key 'wirte'. Did you mean 'write'?
            select 1⏎/*---⏎key: [a]⏎---*/                    | silver/m.sql: The header must come first
            select 1;⏎select 2                               | silver/m.sql:1: A model is one select
            ⏎delete from bronze.t                            | silver/m.sql:2: A model is one select
            select *⏎from silver.m                           | silver/m.sql:2: These tables form a cycle
            """)
    void ofAModel(String sql, String start) {
        assertThat(problems("silver/m.sql", sql)).singleElement().asString().startsWith(start);
    }

    @Test
    void allAreListedAtOnce() {
        assertThat(problems(
                        "silver/a.sql", "select * from gold.c",
                        "silver/b.sql", "select * from silver.a",
                        "gold/c.sql", "select 1⏎from silver.b",
                        "gold/twice.sql", "select 1",
                        "gold/Twice.yaml", "source: {file: t.csv}",
                        "gold/only.sqlserver.sql", "select 1",
                        "gold/thief.sql", "/*--- target: silver.a ---*/ select 1"))
                .satisfiesExactly(
                        problem -> assertThat(problem).contains("no definition for duckdb"),
                        problem -> assertThat(problem).contains("silver.a belongs to silver/a.sql"),
                        problem -> assertThat(problem).contains("has the same name"),
                        problem -> assertThat(problem).contains("silver.a -> gold.c -> silver.b -> silver.a"));
    }

    @Test
    void nothingCanLoadBetweenTheMembersOfAGroup() {
        assertThat(problems(
                        "smelter.yaml", "groups:⏎  ends: [gold.a, gold.c]",
                        "gold/a.sql", "select 1",
                        "gold/b.sql", "select * from gold.a",
                        "gold/c.sql", "select * from gold.b"))
                .singleElement()
                .asString()
                .startsWith("smelter.yaml:2: A group commits in one transaction");
    }

    @Test
    void variablesAndUnquotedDecimalsAreReadAsMeant() {
        Table table = parse(
                        Engine.DUCKDB,
                        "bronze/t.yaml",
                        "source:⏎  file: ${SET:no}/${UNSET:else}/$${x}.csv⏎columns: {a: {type: decimal(6,2), required: true}, b: decimal(4, 1)}")
                .tables()
                .get(0);

        assertThat(((Source.File) table.source()).glob()).isEqualTo("here/else/${x}.csv");
        assertThat(table.rules().columns())
                .map(ColumnRule::type)
                .containsExactly(SqlType.decimal(6, 2), SqlType.decimal(4, 1));
    }

    @Test
    void dependenciesComeFromNamesHoweverTheyAreWrittenAndThroughRoutines() {
        Project project = parse(
                Engine.SQLSERVER,
                "bronze/a.sql",
                "select 1",
                "bronze/b.sql",
                "/*--- target: dbo.Titles ---*/ select * from pubs.dbo.Titles",
                "bronze/c.sql",
                "select 1",
                "bronze/d.sql",
                "select 1",
                "bronze/e.sql",
                "/*--- target: dbo.Shadowed ---*/ select 1",
                "routines/v.sql",
                "create view dbo.v as select * from bronze.c",
                "gold/m.sql",
                "with shadowed as (select 1 x) select 'bronze.d' from DW.[Bronze].[A], titles, shadowed join dbo.v on 1 = 1 join other.bronze.d on 1 = 1");

        assertThat(project.graph().upstream(project.find("gold.m").orElseThrow()))
                .map(table -> table.name().key())
                .containsExactly("bronze.a", "bronze.b", "bronze.c");
    }
}
