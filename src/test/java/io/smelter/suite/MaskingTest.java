package io.smelter.suite;

import static io.smelter.sql.Names.fold;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.smelter.app.ProjectCheck;
import io.smelter.app.TableView;
import io.smelter.control.RunRequest;
import io.smelter.control.Status;
import io.smelter.control.history.Run;
import io.smelter.control.history.Step;
import io.smelter.testing.EngineSuite;
import java.nio.charset.StandardCharsets;
import java.security.GeneralSecurityException;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** A masked value is nowhere to be found, whether the load succeeds or fails. */
class MaskingTest extends EngineSuite {
    private static final String KEY = "a long random secret";
    private static final String CARD = "4111222233334444";
    private static final String HEADER = "id,card,email,pin,amount,note\n";
    private static final String MASKED = """
            source: {file: t.csv}
            columns:
              id: int
              card: {type: text(16), mask: last4}
              email: {trim: true, case: lower, mask: hash}
              pin: {type: int, mask: drop}
              amount: decimal(8,2)
            """;

    @BeforeEach
    void key() {
        sandbox.variable("SMELTER_MASK_KEY", KEY);
    }

    private static String hmac(String text) throws GeneralSecurityException {
        Mac mac = Mac.getInstance("HmacSHA256");
        mac.init(new SecretKeySpec(KEY.getBytes(StandardCharsets.UTF_8), "HmacSHA256"));
        return HexFormat.of().formatHex(mac.doFinal(text.getBytes(StandardCharsets.UTF_8)));
    }

    private void assertNowhere() {
        List<String> everything = sandbox
                .rows(
                        "select table_schema, table_name from information_schema.tables where table_schema in ('etl', 'bronze', 'silver')")
                .stream()
                .flatMap(table -> sandbox.rows("select * from " + table.replace('|', '.')).stream())
                .toList();
        assertThat(everything)
                .isNotEmpty()
                .noneMatch(row -> fold(row).matches("(?s).*(41112222|zoë@|97531|hidden note|random secret).*"));
    }

    @Test
    void masksApplyAfterTheRulesAndUndeclaredColumnsStayOut() throws GeneralSecurityException {
        sandbox.data("t.csv", HEADER + "1," + CARD + ", Zoë@Example.org,97531,5,hidden note\n2,123,,,6,\n")
                .project("bronze/t.yaml", MASKED)
                .project(
                        "silver/m.sql",
                        "/*---\ncolumns: {id: int, n: {mask: last4}}\n---*/ select id, id * 100000 + 23 as n, amount from bronze.t")
                .load();

        assertThat(sandbox.rows("select id, card, email from bronze.t order by id"))
                .containsExactly("1|************4444|" + hmac("zoë@example.org"), "2|***|null");
        assertThat(sandbox.smelter().tables().get("bronze.t").columns())
                .map(TableView.TypedColumn::name)
                .containsExactly("id", "card", "email", "amount", "_loaded_at", "_load_id");
        assertThat(sandbox.rows("select n from silver.m order by id")).containsExactly("**0023", "**0023");
        assertNowhere();
    }

    @Test
    void failingLoadsQuoteNothing() {
        String row = "1," + CARD + ",zoë@example.org,97531,";
        Map<String, String> files = Map.of(
                "rejects", HEADER + row + "five,hidden note\n" + row + "5\n2," + CARD + "5,,,1,\n3,,,97531x,1,\n",
                "headless", row + "5,hidden note\n",
                "unclosed", HEADER + row + "5,\"hidden note\n",
                "ambiguous", "id;card;email;pin;amount\n1;;;97.531;1\n2;;;97531;1\n");
        files.forEach((name, csv) -> sandbox.data(name + ".csv", csv)
                .project("bronze/" + name + ".yaml", MASKED.replace("t.csv", name + ".csv")));
        sandbox.execute("create table cards (card varchar(20))", "insert into cards values ('" + CARD + "x')")
                .project(
                        "silver/m.sql",
                        "/*---\ncolumns: {card: {mask: last4}}\n---*/ select cast(card as bigint) as card from cards");

        Run run = sandbox.run();

        assertThat(run.steps()).map(Step::status).containsOnly(Status.FAILED);
        assertThat(step(run, "bronze.ambiguous").error())
                .contains("'pin'", "decimal")
                .doesNotContain("97.531");
        assertThat(sandbox.smelter()
                        .tables()
                        .rejects("bronze.rejects", null, 0, 10)
                        .items())
                .map(reject -> reject.line() + " " + reject.column() + " " + reject.value())
                .containsExactly("2 amount five", "3 null null", "4 card (masked)", "5 pin (masked)");
        assertNowhere();
    }

    @Test
    void aMaskAddedToStoredRowsNeedsARebuildWhichAlsoClearsTheRecord() {
        sandbox.data("t.csv", HEADER + "1," + CARD + ",,,5,\n2," + CARD + ",,,five,\n")
                .project(
                        "bronze/t.yaml",
                        "source: {file: t.csv}\ncolumns: {amount: int}\nmax_rejects: 1\nchecks: [{expect: amount > 5, severity: warn}]")
                .load();
        sandbox.project("bronze/t.yaml", MASKED + "max_rejects: 1");

        assertThat(sandbox.failure()).contains("mask", "rebuild");

        sandbox.load(RunRequest.EVERYTHING.with().rebuild(List.of("bronze.t")).build());
        assertNowhere();
        sandbox.variable("SMELTER_MASK_KEY", "another key").stop();
        assertThat(sandbox.failure()).contains("SMELTER_MASK_KEY", "rebuild");
        assertThat(sandbox.rows("select error_code from etl.steps where error_code is not null order by run_id"))
                .endsWith("MASK_KEY_INVALID");
    }

    @Test
    void theHashOfANumberDoesNotDependOnTheOtherRows() throws GeneralSecurityException {
        sandbox.data("t.jsonl", "{\"id\":1,\"v\":100}\n{\"id\":2,\"v\":5.5}\n")
                .project("bronze/t.yaml", "source: {file: t.jsonl}\ncolumns: {id: int, v: {mask: hash}}")
                .load();

        assertThat(sandbox.rows("select v from bronze.t order by id")).containsExactly(hmac("100"), hmac("5.5"));
    }

    @Test
    void aClearColumnMayNotReadOrContainAMaskedOne() {
        for (String clear : List.of("c: json", "k: {from: '$[\"c\"].N', store: false}", "w: {from: $, type: json}")) {
            sandbox.project(
                    "bronze/t.yaml", "source: {file: t.json}\ncolumns: {card: {from: c.n, mask: hash}, " + clear + "}");

            assertThatThrownBy(sandbox::load).hasMessageContaining("would show what 'card' masks");
        }
    }

    @Test
    void neitherKeysNorValuesWithQuotesNorWarningsShowAValue() {
        String rules = "}\nmax_rejects: 100%\ncolumns: {id: int, card: {mask: hash}}";
        Run run = sandbox.data("a.json", "{\"" + CARD + "\":{\"id\":1}}")
                .data("b.csv", "1,x,Jones' " + CARD + "\n")
                .data("c.csv", "id,card\n" + CARD + ",1\n")
                .project("bronze/a.yaml", "source: {file: a.json" + rules)
                .project("bronze/b.yaml", "source: {file: b.csv" + rules)
                .project("bronze/c.yaml", "source: {file: c.csv" + rules)
                .project("bronze/d.yaml", "source: {file: a.json, records: data" + rules)
                .run();

        assertThat(run.steps())
                .allSatisfy(step -> assertThat(step.error() + step.warnings())
                        .contains("(masked)")
                        .doesNotContain(CARD));
    }

    @Test
    void aMistakeInAMaskedTablesSqlIsShownByCheckAndWithheldByALoad() {
        sandbox.data("t.csv", "card\n" + CARD + "\n")
                .project("bronze/t.yaml", "source: {file: t.csv}\ncolumns: {card: {mask: last4}}\nwhere: misspelt > 0");

        assertThat(sandbox.failure())
                .contains("(masked)", "'smelter check' shows")
                .doesNotContain("misspelt");
        sandbox.stop();
        assertThat(ProjectCheck.run(sandbox.options()).problems())
                .singleElement()
                .asString()
                .contains("misspelt");
    }
}
