package io.smelter.project;

import static org.assertj.core.api.Assertions.assertThat;

import io.smelter.error.Problem;
import io.smelter.project.read.ProjectReader;
import io.smelter.sql.Engine;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A slip that would silently drop a key, a mask or a table is a problem of the project. */
class FailingClosedTest {
    private static final String MASK = "columns: {card: {mask: last4}}";

    private static List<String> problems(String... pathsAndTexts) {
        SortedMap<String, String> files = new TreeMap<>(Map.of("smelter.yaml", ""));
        for (int i = 0; i < pathsAndTexts.length; i += 2) {
            files.put(pathsAndTexts[i], pathsAndTexts[i + 1].replace('⏎', '\n').replace("MASK", MASK));
        }
        try {
            ProjectReader.parse(new ProjectFiles(files), new ProjectEnvironment(Engine.DUCKDB, "dw", Map.of()));
            return List.of();
        } catch (ProjectException e) {
            return e.problems().stream().map(Problem::toString).toList();
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "/*--⏎MASK⏎--*/ select 1",
                "/* ---⏎where: open⏎--- */ select 1",
                "/*-⏎key: id⏎-*/ select 1",
                "/*—⏎key: id⏎—*/ select 1",
                "/**---⏎# about⏎target: a.b⏎---*/ select 1",
                "/*⏎---⏎key: id⏎---⏎*/ select 1",
                "/*⏎ * MASK⏎ */ select 1",
                "/*⏎columns:⏎  card:⏎    mask: last4⏎*/ select 1",
                "/*--- description: x ---*/ /*---⏎key: id⏎---*/ select 1",
                "/*--- description: x ---*/ select 1⏎/*--- key: id ---*/",
                "/* Sales */ /*----------⏎key: id⏎----------*/ select 1",
                "/*---⏎MASK⏎--*/ select 1",
                "-- ---⏎-- key: id⏎-- ---⏎select 1",
                "---⏎-- key: id⏎---⏎select 1",
                "-- MASK⏎select 1",
                "-- write: merge⏎select 1",
                "-- where: amount > 0⏎select 1",
                "select 1 as card -- mask: last4"
            })
    void aHeaderThatIsNearlyRight(String sql) {
        assertThat(problems("silver/m.sql", sql)).anyMatch(problem -> problem.contains("The header must come first"));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "/* ------------⏎description: daily sales⏎source: the ERP⏎target: gold.sales⏎------------ */ select 1",
                "/*******⏎ * Author: Ann⏎ * key: one row for each order⏎ * columns: id, name⏎ *******/ select 1",
                "-- ----------⏎-- source: the ERP⏎-- where: only open orders⏎-- ----------⏎select 1",
                "-- write: merge was too slow here⏎-- Upstream, the card has mask: last4⏎select 1",
                "/*---⏎MASK⏎# mask: hash⏎---*/⏎/*--- Totals ---*/ select 1 /* --- note: rounded --- */",
                "select '/*--- key: [id] ---*/ -- mask: hash' as text"
            })
    void anOrdinaryComment(String sql) {
        assertThat(problems("silver/m.sql", sql)).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "where:",
                "key: ~",
                "key: [id, null]",
                "write:",
                "checks:",
                "columns:⏎  card:⏎    mask:",
                "columns: {card: {type: text, mask}}",
                "columns: {card: {null_if: }}",
                "extract: {cursor: }",
                "depends_on:⏎  -"
            })
    void aKeyWithNoValue(String yaml) {
        assertThat(problems("bronze/t.yaml", "source: {file: t.csv}⏎" + yaml))
                .singleElement()
                .asString()
                .contains("has no value");
    }

    @Test
    void aNullThatMeansSomething() {
        assertThat(problems(
                        "bronze/t.yaml",
                        "source: {file: t.csv}⏎columns: {a: , b: {null_if: NULL, map: {x: null}, else: null}}"))
                .isEmpty();
    }

    @Test
    void aVariantKeepsTheMasksOnEveryEngine() {
        String masked = "/*--- MASK ---*/ select 1";
        assertThat(problems("silver/m.sql", masked, "silver/m.sqlserver.sql", "select 2"))
                .isEmpty();
        assertThat(problems("silver/m.sql", masked, "silver/m.sqlserver.sql", "/*--- key: [id] ---*/ select 2"))
                .singleElement()
                .asString()
                .startsWith("silver/m.sqlserver.sql: This variant has no mask on 'card'");
        assertThat(problems("silver/m.duckdb.sql", masked, "silver/m.sql", "select 2"))
                .singleElement()
                .asString()
                .startsWith("silver/m.sql: This variant has no mask on 'card'");
        assertThat(problems("silver/m.duckdb.sql", masked, "silver/m.sqlserver.sql", "select 2"))
                .hasSize(1);
        assertThat(problems("silver/m.sql", "/*-- MASK --*/ select 1", "silver/m.duckdb.sql", "select 2"))
                .hasSize(1);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            t.json, explode: pay       | card          | pay.card         | true
            t.json, explode: pay       | card          | $.pay            | true
            t.json, explode: pay       | card          | $                | true
            t.json, explode: pay       | card          | pay[0].card      | true
            t.json, explode: pay       | pay.card      | CARD             | true
            t.json, explode: $.o.pay   | card          | $.o              | true
            t.json, explode: o.pay     | card          | o                | false
            t.json, explode: pay       | pay.id        | $.id             | false
            t.json, explode: pay       | pay           | id               | false
            t.json, raw: true          | card          | payload          | true
            t.json, raw: true          | payload       | $                | true
            t.json, raw: true          | payload       | id               | false
            t.json                     | a.b           | $["a.b"]         | true
            t.json                     | a             | a.b              | true
            t.json                     | pan           | secret           | true
            t.json                     | a[0]          | a[1]             | false
            t.parquet                  | a[0]          | a."1"            | true
            t.parquet                  | s.card        | s.card[0]        | true
            t.csv                      | card          | card.type        | false
            """)
    void aPathToAMaskedValue(String source, String masked, String clear, boolean isRefused) {
        assertThat(problems(
                        "bronze/t.yaml",
                        "source: {file: %s}⏎columns: {secret: {from: '%s', mask: last4}, open: {from: '%s'}}"
                                .formatted(source, masked, clear)))
                .hasSize(isRefused ? 1 : 0)
                .allMatch(problem -> problem.contains("'open' would show what 'secret' masks"));
    }

    @Test
    void aRenameTakesNoTableOfAnother() {
        String renamed = "/*--- renamed_from: gold.a ---*/ select 1";
        assertThat(problems("gold/a.sql", "select 1", "gold/b.sql", renamed))
                .singleElement()
                .asString()
                .contains("gold/a.sql still defines");
        assertThat(problems("gold/b.sql", renamed, "gold/c.sql", renamed))
                .singleElement()
                .asString()
                .contains("Only one table");
        assertThat(problems("gold/a.sql", "/*--- {renamed_from: gold.a, target: dw.a} ---*/ select 1"))
                .isEmpty();
    }
}
