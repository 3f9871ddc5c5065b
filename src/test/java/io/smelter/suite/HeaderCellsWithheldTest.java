package io.smelter.suite;

import static org.assertj.core.api.Assertions.assertThat;

import io.smelter.app.TableView;
import io.smelter.control.history.Step;
import io.smelter.testing.EngineSuite;
import java.util.List;
import org.junit.jupiter.api.Test;

/** A file that lacks its header has its first row taken for one, so errors that list header cells must withhold them. */
class HeaderCellsWithheldTest extends EngineSuite {
    private static final String NAME = "Ann Archer";

    @Test
    void aSettingThatNamesAMissingColumnDoesNotListTheFirstRow() {
        sandbox.data("t.csv", "x1," + NAME + "\nx2,Ben\n");
        for (String setting : List.of("key: [customer]", "indexes: [[customer]]", "checks: [{unique: [customer]}]")) {
            sandbox.project("bronze/t.yaml", "source: {file: t.csv}\n" + setting);
            assertNameIsWithheld("'customer'");
        }
    }

    @Test
    void aUsersTableThatLacksAColumnDoesNotQuoteTheFirstRow() {
        sandbox.execute("create schema own", "create table own.t (id int)");
        sandbox.project("bronze/t.yaml", "source: {file: t.csv}\ntarget: own.t").data("t.csv", NAME + ",x1\nBen,x2\n");
        assertNameIsWithheld("own.t has no column");
    }

    @Test
    void aRejectedLineDoesNotListItsKeys() {
        sandbox.project("bronze/t.yaml", "source: {file: t.jsonl, records: rows}\ncolumns: {id: int}")
                .data("t.jsonl", "{\"rows\": [{\"id\": 1}]}\n{\"O'Neil, " + NAME + "\": 1}\n");
        assertNameIsWithheld("t.jsonl:2");
    }

    private void assertNameIsWithheld(String kept) {
        Step step = step(sandbox.run(), "bronze.t");
        assertThat(step.error()).contains(NAME, kept);
        assertThat(step.withoutData().error()).contains(kept).doesNotContain(NAME);
        assertThat(sandbox.smelter().tables().get("bronze.t"))
                .extracting(TableView::errorCode, TableView::errorWithoutData)
                .containsExactly(step.errorCode(), step.withoutData().error());
    }
}
