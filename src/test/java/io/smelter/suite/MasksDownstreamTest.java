package io.smelter.suite;

import static org.assertj.core.api.Assertions.assertThat;

import io.smelter.control.RunRequest;
import io.smelter.control.Status;
import io.smelter.control.history.Run;
import io.smelter.control.history.Step;
import io.smelter.project.Mask;
import io.smelter.testing.EngineSuite;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** A mask reaches every table that took the column, and no other. */
class MasksDownstreamTest extends EngineSuite {
    private static final String CARD = "4111222233334444";
    private static final String KEY = "a long random secret";
    private static final String MERGE = "/*---\nwrite: merge\nkey: [id]\n%s\n---*/ ";

    @BeforeEach
    void cards() {
        sandbox.variable(Mask.KEY_VARIABLE, KEY)
                .data("c.csv", "id,card,city\n1," + CARD + ",Oslo\n2," + CARD + ",Rome\n");
        card("text");
    }

    private void card(String rule) {
        sandbox.project("bronze/c.yaml", "source: {file: c.csv}\ncolumns: {id: int, city: text, card: " + rule + "}");
    }

    private Run rebuild(String... tables) {
        return sandbox.run(RunRequest.EVERYTHING.with().rebuild(List.of(tables)).build());
    }

    private static List<String> failed(Run run) {
        return run.steps().stream()
                .filter(step -> step.status() == Status.FAILED)
                .map(Step::table)
                .toList();
    }

    private List<String> tablesWithTheCard() {
        return sandbox
                .rows("select table_schema, table_name from information_schema.tables"
                        + " where table_schema in ('etl', 'bronze', 'silver', 'gold')")
                .stream()
                .map(table -> table.replace('|', '.'))
                .filter(table ->
                        sandbox.rows("select * from " + table).toString().contains(CARD))
                .toList();
    }

    @Test
    void tablesThatKeepTheValuesAreNamedAndFailUntilTheyAreRebuilt() {
        sandbox.project("silver/v.sql", "/*--- write: view ---*/ select id, card as pan, city from silver.copy")
                .project(
                        "silver/copy.sql",
                        "/*---\nreject_when: {second: id = 2}\nmax_rejects: 1\n---*/ select * from bronze.c")
                .project(
                        "silver/kept.sql",
                        MERGE.formatted("columns: {p: {scd: 3}}") + "select id, upper(pan) as p from silver.v")
                .project(
                        "gold/far.sql",
                        MERGE.formatted("scd: 2") + "select id, coalesce(previous_p, p) as q from silver.kept")
                .project(
                        "gold/cities.sql",
                        MERGE.formatted("surrogate_key: k") + "select id, city from silver.v where pan <> ''")
                .project(
                        "gold/own.sql",
                        MERGE.formatted("columns: {id: int, card: {mask: last4}}") + "select id, card from bronze.c")
                .load();
        card("{type: text, mask: last4}");
        String named = "silver.copy (until its next load), silver.kept (rebuild it), gold.far (rebuild it).";
        assertThat(sandbox.failure()).endsWith("the mask: " + named);

        Run run = rebuild("bronze.c");

        assertThat(step(run, "bronze.c").warnings()).singleElement().asString().endsWith("the mask: " + named);
        assertThat(failed(run)).containsExactly("silver.kept");
        assertThat(tablesWithTheCard()).containsExactlyInAnyOrder("silver.kept", "gold.far");
        assertThat(sandbox.failure("gold.far")).contains("bronze.c.card", "Rebuild");
        assertThat(sandbox.run(RunRequest.EVERYTHING
                                .with()
                                .select(List.of("gold.far"))
                                .rebuild(List.of("gold.far"))
                                .build())
                        .error())
                .contains("It reads silver.kept");
        assertThat(failed(rebuild("silver.kept"))).containsExactly("gold.far");
        assertThat(failed(rebuild("gold.far"))).isEmpty();
        sandbox.load();
        assertThat(tablesWithTheCard()).isEmpty();
    }

    @Test
    void aTableThatIsMadeFromOldValuesIsCaughtWhenItsInputIsCleaned() {
        sandbox.project("silver/copy.sql", "select * from bronze.c").load();
        card("{mask: hash}");
        sandbox.load(RunRequest.EVERYTHING
                .with()
                .select(List.of("bronze.c"))
                .rebuild(List.of("bronze.c"))
                .build());
        sandbox.project("gold/late.sql", MERGE.formatted("") + "select id, card from silver.copy")
                .load("gold.late");

        assertThat(failed(sandbox.run())).containsExactly("gold.late");
    }

    @Test
    void aColumnThatIsDroppedAndRetiredStillCounts() {
        sandbox.project("silver/kept.sql", MERGE.formatted("") + "select * from bronze.c")
                .load();
        card("{mask: drop}");
        sandbox.project("silver/kept.sql", MERGE.formatted("retired: [card]") + "select id, city from bronze.c");

        assertThat(failed(rebuild("bronze.c"))).containsExactly("silver.kept");
    }

    @Test
    void anotherKeyCountsAndOneRunCanRebuildAll() {
        card("{mask: hash}");
        sandbox.project("smelter.yaml", "groups: {both: [bronze.c, silver.kept]}")
                .project("silver/kept.sql", MERGE.formatted("") + "select id, card from bronze.c")
                .project("gold/far.sql", MERGE.formatted("") + "select id, card from silver.kept")
                .load();
        sandbox.variable(Mask.KEY_VARIABLE, KEY + " too").stop();

        assertThat(step(rebuild("bronze.c"), "silver.kept").error()).contains("bronze.c.card");
        assertThat(failed(rebuild("bronze.c", "silver.kept", "gold.far"))).isEmpty();
        sandbox.load();
    }

    @Test
    void whatAScriptMakesIsTakenToHaveTheValues() {
        sandbox.execute("create schema made", "create table made.t (id int, x varchar(20))")
                .project(
                        "silver/s.sql",
                        "/*---\nwrite: script\nproduces: [made.t]\n---*/ delete from made.t; insert into made.t select id, card from bronze.c")
                .project("gold/kept.sql", MERGE.formatted("") + "select id, x from made.t")
                .load();
        card("{mask: last4}");

        Run run = rebuild("bronze.c");

        assertThat(step(run, "bronze.c").warnings().toString()).contains("silver.s (a script");
        assertThat(failed(run)).containsExactly("gold.kept");
    }

    @Test
    void aShortKeyWorksOnlyWhereItWasUsedBefore() {
        card("{mask: hash}");
        sandbox.load();
        sandbox.variable(Mask.KEY_VARIABLE, "short").stop();
        assertThat(rebuild("bronze.c").error()).contains("too short", "16");

        sandbox.execute("update etl.tables set layout = replace(layout, '%s', '%s')"
                .formatted(new Mask.Hash(KEY), new Mask.Hash("short")));

        sandbox.project("bronze/d.yaml", "source: {file: c.csv}\ncolumns: {card: {mask: hash}}")
                .load();
        assertThat(sandbox.value("select count(*) from bronze.c c join bronze.d d on d.card = c.card"))
                .isEqualTo("4");
    }

    @Test
    void anOuterKeyThatOnlyTheElementsHaveIsRefused() {
        sandbox.data("o.json", "[{\"n\":1,\"pay\":[{\"card\":\"" + CARD + "\"}]}]")
                .project(
                        "bronze/o.yaml",
                        "source: {file: o.json, explode: pay}\ncolumns: {a: {from: pay.card, mask: last4}, b: {from: $.card}}");

        assertThat(sandbox.failure("bronze.o")).contains("'b' would show what 'a' masks");
    }

    @Test
    void aHashedColumnKeepsATypeThatSpellsItsValuesAlike() {
        String keyed = "source: {file: k.csv}\nwrite: merge\nkey: id\ncolumns: {id: {type: %s, mask: hash}}";
        sandbox.data("k.csv", "id\n007\n")
                .project("bronze/k.yaml", keyed.formatted("int"))
                .project("silver/kept.sql", MERGE.formatted("") + "select id from bronze.k")
                .load();
        sandbox.project("bronze/k.yaml", keyed.formatted("bigint")).load();

        sandbox.project("bronze/k.yaml", keyed.formatted("text"));
        assertThat(sandbox.failure()).contains("another type of a hashed column", "silver.kept (rebuild it)");
        assertThat(failed(rebuild("bronze.k"))).containsExactly("silver.kept");
        assertThat(failed(rebuild("silver.kept"))).isEmpty();
        assertThat(sandbox.value("select count(*) from silver.kept")).isEqualTo("1");
    }

    @Test
    void aHashThatWasRecordedWithoutItsTypeGoesOn() {
        card("{type: bigint, mask: hash}");
        sandbox.project("silver/kept.sql", MERGE.formatted("") + "select id, card from bronze.c")
                .load();
        sandbox.execute("update etl.tables set layout = replace(layout, ' of scale 0', '')");

        assertThat(step(sandbox.load(), "bronze.c").warnings()).isEmpty();
        assertThat(sandbox.value("select layout from etl.tables where target = 'bronze.c'"))
                .contains("of scale 0");
    }

    @Test
    void aReadersEarlierErrorsAndKnownRejectsAreWithdrawn() {
        sandbox.project("silver/cast.sql", "select id from bronze.c where cast(card as int) > 0")
                .project(
                        "silver/picky.sql",
                        MERGE.formatted(
                                        "extract: {cursor: n}\nmax_rejects: 2\ncolumns: {id: int, card: {store: false}}")
                                + "select 'x' as id, id as n, card from bronze.c")
                .load("bronze.c", "silver.picky");
        sandbox.failure("silver.cast");
        assertThat(tablesWithTheCard()).contains("etl.steps", "etl.known_rejects");

        card("{mask: last4}");
        sandbox.load(RunRequest.EVERYTHING
                .with()
                .select(List.of("bronze.c"))
                .rebuild(List.of("bronze.c"))
                .build());
        assertThat(tablesWithTheCard()).isEmpty();
    }

    @Test
    void aTableOfTheUsersTakesAMaskOnceItIsEmptied() {
        sandbox.execute("create schema bronze", "create table bronze.c (id int, card varchar(20), city varchar(20))")
                .load();
        card("{mask: last4}");
        assertThat(sandbox.failure()).contains("empty the table yourself");

        sandbox.execute("delete from bronze.c").load();
        assertThat(sandbox.rows("select distinct card from bronze.c")).containsExactly("************4444");
    }

    @Test
    void deletingAMaskedColumnFromTheDefinitionDoesNotLandIt() {
        String definition = "source: {file: c.csv}\ncolumns: {id: int, city: text%s}";
        sandbox.project("bronze/c.yaml", definition.formatted(", pan: {from: card, mask: drop}"))
                .load();

        sandbox.project("bronze/c.yaml", definition.formatted(""));
        assertThat(sandbox.failure()).contains("'card' would now be stored unmasked");
        assertThat(tablesWithTheCard()).isEmpty();

        sandbox.project("bronze/c.yaml", definition.formatted(", card: text")).load();
        assertThat(tablesWithTheCard()).containsExactly("bronze.c");
    }
}
