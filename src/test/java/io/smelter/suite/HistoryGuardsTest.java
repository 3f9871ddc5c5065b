package io.smelter.suite;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.smelter.control.RunRequest;
import io.smelter.project.ProjectException;
import io.smelter.testing.EngineSuite;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** A definition that would corrupt history is an error that names the fix, and nothing is written. */
class HistoryGuardsTest extends EngineSuite {
    private static final String KEYED = "write: merge\nkey: [id]\nsurrogate_key: sk\n";
    private static final String TYPES = "columns: {city: {scd: 2}, tier: {scd: 3}}\n";
    private static final String LOOKUP = "lookups: {sk: {table: gold.d, match: {id: id}}}";

    private void dimension(String rules) {
        sandbox.project("gold/d.yaml", "source: {file: d.csv}\n" + rules);
    }

    private void fact(String rules) {
        sandbox.project("gold/f.yaml", "source: {file: f.csv}\n" + rules).data("f.csv", "id,day\n2,2026-01-01\n");
    }

    private void assertInvalid(String... words) {
        assertThatThrownBy(sandbox::run).isInstanceOf(ProjectException.class).hasMessageContainingAll(words);
    }

    @Test
    void contradictionsAreFoundBeforeAnythingRuns() {
        dimension(KEYED);
        sandbox.smelter();

        dimension("write: merge\nsurrogate_key: sk\nscd: 2");
        assertInvalid("gold/d.yaml:", "Add key: [column]");
        dimension("key: [id]\n" + TYPES);
        assertInvalid("Add write: merge");
        dimension(KEYED + "lookups: {boss: {table: gold.d, match: {id: boss_id}, scd: 2}}");
        assertInvalid("Put 'scd' on those");
        dimension(KEYED + "columns: {boss_id: {store: false}}\nlookups: {boss: {table: gold.d, match: {id: boss_id}}}");
        assertInvalid("Remove 'store: false' from 'boss_id'");

        fact("write: append\n" + LOOKUP);
        dimension("key: [id]\nsurrogate_key: sk");
        assertInvalid("gold/f.yaml:3", "restart with each load", "Give it write: merge");
        dimension("write: merge\nkey: [id]");
        assertInvalid("Add 'surrogate_key'");
        dimension("write: merge\nkey: [id, city]\nsurrogate_key: sk");
        assertInvalid("'match' must name exactly the key of gold.d, [id, city]");
        dimension(KEYED);
        fact("lookups: {sk: {table: gold.d, match: {id: id}, as_of: day}}");
        assertInvalid("keeps no versions", "scd: 2");

        assertThat(sandbox.value("select count(*) from etl.runs")).isEqualTo("0");
    }

    @Test
    void storedHistoryIsNeverReinterpreted() {
        dimension(KEYED + TYPES);
        fact("write: append\n" + LOOKUP);
        sandbox.data("d.csv", "id,city,tier\n1,Oslo,a\n2,Bonn,a\n").load();
        sandbox.data("d.csv", "id,city,tier\n1,Rome,b\n2,Bonn,a\n").load("gold.d");
        sandbox.delete("project/gold/f.yaml").data("d.csv", "id,city,tier\n2,Pisa,c\n");
        List<String> before = sandbox.rows("select * from gold.d order by sk");

        Map<String, String> refusals = Map.of(
                KEYED + "columns: {tier: {scd: 3}}",
                "versions of 'city'",
                KEYED + "columns: {city: {scd: 3}, tier: {scd: 2}}",
                "versions of 'city'",
                KEYED + "columns: {city: {scd: 2}}",
                "'previous_tier'",
                KEYED.replace("[id]", "[id, tier]") + "columns: {city: {scd: 2}}",
                "With a different key, new rows would be matched to the wrong stored rows",
                KEYED.replace("sk", "other") + TYPES,
                "no surrogate key 'other'",
                "write: merge\nkey: [id]\n" + TYPES,
                "which new rows would lack",
                "key: [id]\nsurrogate_key: sk",
                "write: replace would destroy");
        refusals.forEach((rules, cause) -> {
            dimension(rules);
            assertThat(sandbox.failure()).as(rules).contains(cause, "Change the definition back");
        });
        dimension(KEYED + TYPES);
        fact("write: append\n" + LOOKUP);
        RunRequest.Builder rebuild = RunRequest.EVERYTHING.with().rebuild(List.of("gold.d"));
        assertThatThrownBy(() -> sandbox.run(rebuild.build()))
                .hasMessageContainingAll("restarts its keys", "gold.f", "Rebuild them in the same run");
        assertThat(sandbox.rows("select * from gold.d order by sk")).isEqualTo(before);

        sandbox.load(rebuild.rebuild(List.of("gold.d", "gold.f")).build());
        assertThat(sandbox.value("select d.sk, city from gold.f f join gold.d d on d.sk = f.sk"))
                .isEqualTo("1|Pisa");
    }

    @Test
    void versionsOutliveTheColumnThatMadeThem() {
        dimension(KEYED + "scd: 2");
        sandbox.data("d.csv", "id,city\n1,Oslo\n").load();
        sandbox.data("d.csv", "id,city\n1,Rome\n").load();
        dimension(KEYED + "scd: 2\nretired: [city]");
        sandbox.data("d.csv", "id\n1\n").load();

        dimension(KEYED + "retired: [city]");

        assertThat(sandbox.failure()).contains("The stored rows have versions", "rebuild");
    }
}
