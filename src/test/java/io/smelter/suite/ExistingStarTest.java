package io.smelter.suite;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.smelter.app.TableView;
import io.smelter.control.Status;
import io.smelter.control.history.Run;
import io.smelter.control.history.Step;
import io.smelter.testing.EngineSuite;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Groups, and tables that the user made: identities, foreign keys and narrow types. */
class ExistingStarTest extends EngineSuite {

    @BeforeEach
    void star() {
        sandbox.execute("create schema star")
                .execute(sql("create sequence star.keys", "select 1"))
                .execute(
                        "create table star.Stores (StoreKey int " + sql("default nextval('star.keys')", "identity")
                                + " primary key, Code varchar(5) not null, Note varchar(9) default 'none')",
                        "create table star.Stock (StoreKey int not null, Units int, constraint StockStore foreign key (StoreKey) references star.Stores (StoreKey))")
                .data("stores.csv", "code\nA\nB\n")
                .data("stock.csv", "code,units\nA,5\nB,7\n")
                .project("smelter.yaml", "groups: {star: [gold.stock, gold.stores]}")
                .project("bronze/stock.yaml", "source: {file: stock.csv}\ncolumns: {code: text(5), units: int}")
                .project("gold/stores.yaml", "source: {file: stores.csv}\ntarget: star.Stores")
                .project("gold/stock.sql", stock("", "s.StoreKey"));
    }

    private static String stock(String header, String key) {
        return "/*---\ntarget: star.Stock\n" + header + "\n---*/ select " + key
                + " as StoreKey, b.units as Units from bronze.stock b join star.Stores s on s.Code = b.code";
    }

    private List<String> starRows() {
        return sandbox.rows(
                "select Code, Note, Units from star.Stock f join star.Stores s on s.StoreKey = f.StoreKey order by Code");
    }

    private void assertKeyIsEnforced() {
        assertThatThrownBy(() -> sandbox.execute("insert into star.Stock values (999, 1)"))
                .hasMessageMatching("(?is).*foreign key.*");
    }

    @Test
    void aGroupIsFlushedAndFilledWithItsKeysBackInPlace() {
        sandbox.load();
        sandbox.data("stores.csv", "code\nB\nC\n")
                .data("stock.csv", "code,units\nC,1\nB,2\n")
                .load("bronze");

        Run run = sandbox.load("gold.stores");

        assertThat(run.steps()).map(Step::table).containsExactly("gold.stores", "gold.stock");
        assertThat(starRows()).containsExactly("B|none|2", "C|none|1");
        assertThat(sandbox.value("select min(StoreKey) from star.Stores")).isEqualTo(sql("3", "1"));
        assertKeyIsEnforced();
    }

    @Test
    void whenOneMemberFailsNoneChanges() {
        sandbox.load();
        sandbox.data("stores.csv", "code\nA\nZ\n")
                .project("gold/stock.sql", stock("checks: [{rows: {min: 2}}]", "s.StoreKey"));

        Run run = sandbox.run("star");

        assertThat(run.steps()).map(Step::status).containsExactly(Status.SKIPPED, Status.FAILED);
        assertThat(starRows()).containsExactly("A|none|5", "B|none|7");
        assertKeyIsEnforced();
    }

    @Test
    void anOrphanStopsTheKeyFromComingBackAndSoTheCommit() {
        sandbox.load();
        sandbox.project("gold/stock.sql", stock("", "s.StoreKey + 100"));

        assertThat(sandbox.failure("star")).containsIgnoringCase("foreign key");
        assertThat(starRows()).containsExactly("A|none|5", "B|none|7");
    }

    @Test
    void keysDoNotRestartUnderStoredFacts() {
        sandbox.project("smelter.yaml", "").load();

        assertThat(sandbox.failure("gold.stores"))
                .contains("has rows that point at star.Stores")
                .contains("one group");
        assertThat(starRows()).containsExactly("A|none|5", "B|none|7");
    }

    @Test
    void withoutTruncateTheRowsAreDeletedChildrenFirst() {
        sandbox.project("gold/stores.yaml", "source: {file: stores.csv}\ntarget: star.Stores\ntruncate: false")
                .project("gold/stock.sql", stock("truncate: false", "s.StoreKey"));
        sandbox.load();
        sandbox.load();

        assertThat(starRows()).containsExactly("A|none|5", "B|none|7");
        assertThat(sandbox.value("select min(StoreKey) from star.Stores")).isEqualTo("3");
    }

    @Test
    void parentsLoadFirstEvenWhereOnlyTheKeysSaySo() {
        sandbox.execute(
                        "create schema hidden",
                        "create table hidden.Units (Code varchar(5), Units int)",
                        "insert into hidden.Units values ('A', 5)")
                .project("smelter.yaml", "groups: {star: [gold.stock, gold.stores]}")
                // A name that is put together hides the dimension, as a view in the database would.
                .execute(sql(
                        "create macro hidden.stores() as table from query_table('star.' || 'Stores')",
                        "create view hidden.AllStores as select StoreKey, Code from star.Stores",
                        "create view hidden.AllStores as select StoreKey, Code from star.Stores"))
                .project(
                        "gold/stock.sql",
                        "/*---\ntarget: star.Stock\ntruncate: false\n---*/ select s.StoreKey, u.Units from hidden.Units u join "
                                + sql("hidden.stores()", "hidden.AllStores", "hidden.AllStores")
                                + " s on s.Code = u.Code");
        sandbox.load();
        sandbox.load();

        assertThat(starRows()).containsExactly("A|none|5");
    }

    @Test
    void aColumnThatAModelStopsBringingIsNotSilentlyLeftNull() {
        sandbox.load();
        sandbox.project("gold/stock.sql", "/*--- target: star.Stock ---*/ select StoreKey from star.Stores");

        assertThat(sandbox.failure("star"))
                .containsIgnoringCase("'Units' was loaded before")
                .contains("retired");
    }

    @Test
    void theSourceMayBringTheIdentitysValues() {
        sandbox.data("stores.csv", "storekey,code\n-1,A\n40,B\n").load();

        assertThat(sandbox.rows("select StoreKey from star.Stock order by 1")).containsExactly("-1", "40");
    }

    @Test
    void theUsersTypesAreHeldToAsDeclaredOnesAre() {
        sandbox.execute("create table star.Narrow (id int not null, price decimal(4,1), seen "
                        + sql("timestamp_ms", "datetime", "timestamp(3)") + ")")
                .data(
                        "n.csv",
                        "id,price,seen\n1,1.5,2026-01-01 11:15:07.263\n2,1.55,\n,1,\n4,1,2026-01-01 11:15:07.2644\n")
                .project("gold/narrow.yaml", "source: {file: n.csv}\ntarget: star.Narrow\nmax_rejects: 3")
                .load("gold.narrow");

        assertThat(sandbox.rows("select id, price, seen from star.Narrow"))
                .containsExactly("1|1.5|2026-01-01T11:15:07.263");
        assertThat(sandbox.rows("select line, column_name from etl.rejects order by line"))
                .containsExactly("3|price", "4|id", "5|seen");
    }

    @Test
    void theUsersDefinitionIsNeverChanged() {
        sandbox.data("stores.csv", "code,city\nA,Bonn\n");
        assertThat(sandbox.failure()).contains("star.Stores has no column 'city'");

        sandbox.data("stores.csv", "code\nA\n")
                .project("gold/stores.yaml", "source: {file: stores.csv}\ntarget: star.Stores\nwrite: recreate");
        assertThat(sandbox.failure()).contains("star.Stores was not made by Smelter");
    }

    @Test
    void recreateTakesTheSourcesShapeWhereReplaceRefusesToLoseAColumn() {
        String source = "source: {file: t.csv}\n";
        sandbox.data("t.csv", "a,b\n1,2\n").project("bronze/t.yaml", source).load("bronze.t");
        Run widened = sandbox.data("t.csv", "a,b,c\n1,2,3\n").load("bronze.t");
        assertThat(step(widened, "bronze.t").warnings())
                .singleElement()
                .asString()
                .contains("new column, 'c'");

        assertThat(sandbox.data("t.csv", "a,c\n1,3\n").failure("bronze.t")).contains("'b' was loaded before");

        sandbox.project("bronze/t.yaml", source + "write: recreate").load("bronze.t");
        assertThat(sandbox.smelter().tables().get("bronze.t").columns())
                .map(TableView.TypedColumn::name)
                .containsExactly("a", "c", "_loaded_at", "_load_id");
    }
}
