package io.smelter.api.security;

import static org.assertj.core.api.Assertions.assertThat;

import io.smelter.api.resource.Listing;
import io.smelter.app.TableView;
import io.smelter.control.Status;
import io.smelter.control.history.Run;
import io.smelter.control.history.Step;
import io.smelter.sql.Json;
import io.smelter.testing.EngineSuite;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Real failures, as a viewer is told of them. */
public class RedactionTest extends EngineSuite {
    private static final String WORD = "Quokka";
    private static final String NUMBER = "987654";

    private void table(String name, String definition, String csv) {
        sandbox.project("bronze/" + name + ".yaml", "source: {file: " + name + ".csv}\n" + definition)
                .data(name + ".csv", csv.replace("WORD", WORD).replace("NUMBER", NUMBER));
    }

    @Test
    void aViewerGetsTheWholeMessageWithoutItsValues() {
        table("people", "columns: {name: text, pay: int}", "name,pay\nWORD's \"x\",NUMBER\n");
        table("rejects", "columns: {pay: int}", "pay\nWORD\n");
        table("repeats", "key: [id]\ncolumns: {id: int}", "id\nNUMBER\nNUMBER\n");
        table("checked", "columns: {pay: int}\nchecks: [{expect: pay < 5}]", "pay\nNUMBER\n");
        table("quoting", "columns: {name: text}\nchecks: [{expect: name = 'x'}]", "name\nWORD\n");
        table("headless", "columns: {name: text, pay: int}", "WORD,NUMBER\nAnn,1\n");
        table("ruled", "columns: {pay: int}\nreject_when: {overpaid: pay > 5}\nmax_rejects: 1", "pay\nNUMBER\n1\n");
        sandbox.project("bronze/absent.yaml", "source: {file: absent.csv}")
                .project("silver/after.sql", "select * from bronze.absent")
                .project("silver/cast.sql", "select cast(name as int) as n from bronze.people")
                .project("silver/typo.sql", "select nmae from bronze.people")
                .project(
                        "silver/raised.sql",
                        "/*---\nwrite: script\n---*/\n"
                                + sql(
                                        "create table silver.raised as select error(name) from bronze.people",
                                        "declare @name nvarchar(50) = (select name from bronze.people);"
                                                + " print @name; throw 50000, @name, 1",
                                        "do $$ begin raise exception '%', (select name from bronze.people); end $$"));

        Run whole = sandbox.run();
        Run shown = (Run) Redaction.of(whole);

        assertThat(Json.write(shown)).doesNotContain(WORD, NUMBER);
        assertThat(List.of("bronze.rejects", "bronze.repeats", "bronze.checked", "silver.cast", "silver.raised"))
                .allSatisfy(table -> assertThat(step(whole, table).error()).containsAnyOf(WORD, NUMBER));
        engine.assumeRealServerFor("the error number of a failed conversion");
        Map.of(
                        "bronze.rejects",
                        "rejects.csv:2: pay '[withheld]' is not a whole number",
                        "bronze.repeats",
                        "The key id = [withheld] occurs more than once (repeats.csv, lines 2 and 3)",
                        "bronze.checked",
                        "bronze/checked.yaml:3: The check 'expect: pay < 5' failed on 1 row",
                        "bronze.quoting",
                        "bronze/quoting.yaml:3: The check 'expect: name = 'x'' failed on 1 row",
                        "bronze.headless",
                        "headless.csv:1: This line looks like a row",
                        "bronze.absent",
                        "bronze/absent.yaml:1: No file matches 'absent.csv'",
                        "silver.after",
                        "It needs bronze.absent, which failed.",
                        "silver.cast",
                        "convert",
                        "silver.typo",
                        "not exist",
                        "silver.raised",
                        "[withheld]")
                .forEach((table, cause) -> assertThat(step(shown, table).error())
                        .as(step(whole, table).error())
                        .contains(cause));
        for (Step step : whole.steps()) {
            Step viewed = step(shown, step.table());
            assertThat(viewed.errorCode()).isEqualTo(step.errorCode()).isNotEqualTo("INTERNAL_ERROR");
            if (step.status() == Status.FAILED) {
                TableView table =
                        (TableView) Redaction.of(sandbox.smelter().tables().get(step.table()));
                assertThat(table.error()).isEqualTo(viewed.error());
                assertThat(table.errorCode()).isNotNull().isEqualTo(step.errorCode());
            }
        }
        assertThat(List.of("bronze.rejects", "bronze.repeats"))
                .allSatisfy(table -> assertThat(step(shown, table).error())
                        .isEqualTo(step(whole, table).error().replaceAll(WORD + "|" + NUMBER, "[withheld]")));
        assertThat(shown.error()).startsWith("bronze.absent: bronze/absent.yaml:1: No file matches");
        assertThat(step(shown, "bronze.ruled").rejects())
                .isNotEmpty()
                .isEqualTo(step(whole, "bronze.ruled").rejects());
        assertThat(step(shown, "bronze.ruled").warnings())
                .singleElement()
                .asString()
                .startsWith("ruled.csv:2: ")
                .contains("overpaid", "1 of 2 rows");
        assertThat(step(shown, "bronze.people")).isEqualTo(step(whole, "bronze.people"));
    }

    public record Novel(String remark, Map<String, Object> cells, Object anything, long count) {}

    @Test
    void aFieldThatNobodyHasListedIsWithheld() {
        Novel novel = new Novel(WORD, Map.of(WORD, 1), Path.of(WORD), 3);

        assertThat(Redaction.of(new Listing<>(List.of(novel), null)))
                .isEqualTo(new Listing<>(List.of(new Novel("[withheld]", Map.of(), null, 3)), null));
    }
}
