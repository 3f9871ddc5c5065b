package io.smelter.suite;

import static org.assertj.core.api.Assertions.assertThat;

import io.smelter.app.ProjectCheck;
import io.smelter.control.RunRequest;
import io.smelter.control.Status;
import io.smelter.control.history.Run;
import io.smelter.sql.TableName;
import io.smelter.testing.EngineSuite;
import org.junit.jupiter.api.Test;

/** A renamed table goes on where it was, and a rename that is not declared loses and repeats nothing. */
class RenamingTest extends EngineSuite {
    private static final String DIMENSION =
            "source: {file: c.csv}\nwrite: merge\nkey: [id]\nsurrogate_key: k\ncolumns: {id: int, city: {scd: 2}}\n";
    private static final String FACT =
            "source: {file: s*.csv}\nwrite: append\ncolumns: {sale: int, cust: int}\nlookups: {k: {table: %s, match: {id: cust}}}";
    private static final String PAYMENTS =
            "source: {file: pay_*.csv}\nwrite: append\ncolumns: {id: int}\nmax_rejects: 1\n";
    private static final String CITY_OF_SALE =
            "select city from gold.fact f join gold.new d on d.k = f.k order by sale";

    /** Leaves a fact that points at a closed version. */
    private void loadStar() {
        sandbox.project("gold/old.yaml", DIMENSION)
                .project("gold/fact.yaml", FACT.formatted("gold.old"))
                .data("c.csv", "id,city\n1,Oslo\n")
                .data("s1.csv", "sale,cust\n1,1\n")
                .load();
        sandbox.data("c.csv", "id,city\n1,Rome\n").load();
    }

    private void renameDimension(String key) {
        sandbox.delete("project/gold/old.yaml")
                .project("gold/new.yaml", DIMENSION + key)
                .project("gold/fact.yaml", FACT.formatted("gold.new"));
    }

    private void loadPayments() {
        sandbox.project("bronze/pay.yaml", PAYMENTS)
                .data("pay_1.csv", "id\n1\n2\nx\n")
                .load();
        sandbox.delete("project/bronze/pay.yaml");
    }

    private void renameByHand(String from, String to) {
        sandbox.observer().write(session -> session.catalog().rename(TableName.ofKey(from), TableName.ofKey(to)));
    }

    private ProjectCheck.Report check() {
        sandbox.stop();
        return ProjectCheck.run(sandbox.options());
    }

    @Test
    void aDimensionKeepsItsHistoryAndItsFactsTheirKeys() {
        loadStar();
        String stamp = sandbox.value("select _load_id from gold.fact");
        renameDimension("renamed_from: gold.old");

        Run run = sandbox.data("s2.csv", "sale,cust\n2,1\n").load();
        sandbox.load();

        assertThat(sandbox.rows(CITY_OF_SALE)).containsExactly("Oslo", "Rome");
        assertThat(sandbox.value("select _load_id from gold.fact where sale = 1"))
                .isEqualTo(stamp);
        assertThat(step(run, "gold.fact").warnings()).isEmpty();
        assertThat(sandbox.rows("select target from etl.tables order by target"))
                .containsExactly("gold.fact", "gold.new");
        assertThat(sandbox.value("select count(*) from etl.steps where table_name = 'gold.new'"))
                .isEqualTo("4");
    }

    @Test
    void factsKeepTheirKeysIfTheyLoadOnlyAfterTheKeyIsGone() {
        loadStar();
        renameDimension("renamed_from: gold.old");
        sandbox.load("gold.new");

        sandbox.project("gold/new.yaml", DIMENSION).load();

        assertThat(sandbox.rows(CITY_OF_SALE)).containsExactly("Oslo");
    }

    @Test
    void checksDryRunsAndFailuresRenameNothingAndAGroupDoes() {
        loadStar();
        renameDimension("renamed_from: gold.old\nchecks: [{rows: {min: 9}}]");
        assertThat(check().problems()).isEmpty();
        assertThat(sandbox.failure()).contains("rows");
        sandbox.project("gold/new.yaml", DIMENSION + "renamed_from: gold.old");
        Run dry = sandbox.load(RunRequest.EVERYTHING.with().dryRun(true).build());
        assertThat(step(dry, "gold.new").rows().unchanged()).isEqualTo(1);
        assertThat(sandbox.value("select count(*) from gold.old where k > 0")).isEqualTo("2");

        sandbox.project("smelter.yaml", "groups: {star: [gold.new, gold.fact]}").load();
        sandbox.load();

        assertThat(sandbox.rows(CITY_OF_SALE)).containsExactly("Oslo");
    }

    @Test
    void factsAreNotPointedAtAnotherDimensionWithoutForce() {
        loadStar();
        renameDimension("");
        ProjectCheck.Report report = check();
        assertThat(report.notes())
                .singleElement()
                .asString()
                .contains("renamed_from: gold.old")
                .doesNotContain("Drop");
        assertThat(report.problems()).singleElement().asString().contains("renamed_from: gold.old");
        assertThat(sandbox.failure()).contains("renamed_from: gold.old", "force");

        sandbox.load(RunRequest.EVERYTHING.with().force(true).build());

        assertThat(sandbox.rows(CITY_OF_SALE)).containsExactly("Rome");
    }

    @Test
    void aForgottenKeyCanBeAddedOnceTheNewTableIsDropped() {
        loadStar();
        renameDimension("");
        sandbox.failure();
        assertThat(sandbox.project("gold/new.yaml", DIMENSION + "renamed_from: gold.old")
                        .failure())
                .contains("gold.new exists too");

        sandbox.execute("drop table gold.new").load();

        assertThat(sandbox.rows(CITY_OF_SALE)).containsExactly("Oslo");
    }

    @Test
    void theOldTableMayBePutInTheNewOnesPlaceByHand() {
        loadStar();
        renameDimension("");
        sandbox.failure();
        sandbox.execute("drop table gold.new");
        renameByHand("gold.old", "gold.new");

        sandbox.project("gold/new.yaml", DIMENSION + "renamed_from: gold.old").load();

        assertThat(sandbox.rows(CITY_OF_SALE)).containsExactly("Oslo");
    }

    @Test
    void keysOfOneTableNeverPassForThoseOfTheOther() {
        loadStar();
        renameDimension("");
        sandbox.failure();
        sandbox.project("gold/new.yaml", DIMENSION + "renamed_from: gold.old").execute("drop table gold.old");

        assertThat(sandbox.failure()).contains("are those of gold.old");
    }

    @Test
    void keysThatWereForcedOntoADroppedTableDoNotPassEither() {
        loadStar();
        renameDimension("");
        sandbox.load(RunRequest.EVERYTHING.with().force(true).build());
        sandbox.project("gold/new.yaml", DIMENSION + "renamed_from: gold.old").execute("drop table gold.new");

        assertThat(sandbox.failure()).contains("an earlier gold.new");
    }

    @Test
    void aTableThatWasRenamedByHandIsRefusedUntilItsDefinitionSaysSo() {
        loadPayments();
        renameByHand("bronze.pay", "bronze.payments");
        assertThat(sandbox.project("bronze/payments.yaml", PAYMENTS).failure()).contains("renamed_from: bronze.pay ");

        sandbox.project("bronze/payments.yaml", PAYMENTS + "renamed_from: bronze.pay")
                .load();

        assertThat(sandbox.rows("select id from bronze.payments order by id")).containsExactly("1", "2");
    }

    @Test
    void filesAndRejectsFollowIntoAnotherSchema() {
        engine.assumeRealServerFor("ALTER SCHEMA");
        loadPayments();

        sandbox.project("silver/payments.yaml", PAYMENTS + "renamed_from: bronze.pay")
                .data("pay_2.csv", "id,note\n3,new\n")
                .load();
        sandbox.load();

        assertThat(sandbox.rows("select id from silver.payments order by id")).containsExactly("1", "2", "3");
        assertThat(sandbox.rows("select table_name, value from etl.rejects")).containsExactly("silver.payments|x");
        assertThat(sandbox.rows("select 1 from information_schema.tables where table_name = 'pay'"))
                .isEmpty();
    }

    @Test
    void theOldTargetIsWhatCountsAndHistoryFollowsTheName() {
        sandbox.project("bronze/pay.yaml", PAYMENTS + "target: bronze.p1")
                .data("pay_1.csv", "id\n1\nx\n")
                .load();
        sandbox.delete("project/bronze/pay.yaml");
        assertThat(sandbox.project("bronze/payments.yaml", PAYMENTS + "renamed_from: bronze.pay")
                        .failure())
                .contains("another target");

        sandbox.project("bronze/payments.yaml", PAYMENTS + "renamed_from: bronze.p1")
                .load();

        assertThat(sandbox.rows("select id from bronze.payments")).containsExactly("1");
        assertThat(sandbox.rows("select table_name from etl.rejects")).containsExactly("bronze.payments");
    }

    @Test
    void watermarksGoOnAndModelsDownstreamReadNothingAgain() {
        String source =
                "source: {file: t.csv}\nwrite: merge\nkey: [id]\nextract: {cursor: n}\ncolumns: {id: int, n: int}\n";
        String model =
                "/*---\nwrite: merge\nkey: [id]\nextract: {cursor: _load_id}\n---*/ select id, n, _load_id from %s";
        sandbox.project("bronze/a.yaml", source)
                .project("silver/m.sql", model.formatted("bronze.a"))
                .data("t.csv", "id,n\n1,1\n2,2\n3,3\n")
                .load();
        sandbox.data("t.csv", "id,n\n4,4\n").load();

        Run run = sandbox.delete("project/bronze/a.yaml")
                .project("bronze/b.yaml", source + "renamed_from: bronze.a")
                .project("silver/m.sql", model.formatted("bronze.b"))
                .data("t.csv", "id,n\n5,5\n")
                .load(RunRequest.EVERYTHING.with().onlyChanged(true).build());

        assertThat(step(run, "silver.m").rows().read()).isLessThan(3);
        assertThat(sandbox.value("select count(*) from silver.m")).isEqualTo("5");
        assertThat(sandbox.rows("select to_value from etl.watermark_moves where target = 'bronze.b' order by to_value"))
                .containsExactly("3", "4", "5");
    }

    @Test
    void aPushedTableIsRenamedWithoutAPush() {
        String pushed = "source: push\nwrite: append\ncolumns: {id: int}\n";
        sandbox.project("bronze/a.yaml", pushed).load();
        sandbox.execute("insert into bronze.a (id) values (1)");

        Run run = sandbox.delete("project/bronze/a.yaml")
                .project("bronze/b.yaml", pushed + "renamed_from: bronze.a")
                .run(RunRequest.EVERYTHING.with().onlyChanged(true).build());

        assertThat(run.status()).isEqualTo(Status.SUCCEEDED);
        assertThat(sandbox.rows("select id from bronze.b")).containsExactly("1");
    }

    @Test
    void theKeyDoesNothingOnAFreshWarehouseAndTakesNoTableOfTheUsers() {
        sandbox.project("bronze/payments.yaml", PAYMENTS + "renamed_from: bronze.pay")
                .data("pay_1.csv", "id\n1\n")
                .load();
        sandbox.execute("create table bronze.pay (id int)", "create table bronze.own (id int)")
                .load();
        assertThat(sandbox.rows("select id from bronze.payments")).containsExactly("1");

        assertThat(sandbox.project("bronze/other.yaml", PAYMENTS + "renamed_from: bronze.own")
                        .failure())
                .contains("no record of loading it");
    }
}
