package io.smelter.suite;

import static io.smelter.testing.WebServer.Answer.csv;
import static io.smelter.testing.WebServer.Answer.json;
import static io.smelter.testing.WebServer.Answer.status;
import static org.assertj.core.api.Assertions.assertThat;

import io.smelter.control.history.Step;
import io.smelter.error.ErrorCode;
import io.smelter.testing.EngineSuite;
import io.smelter.testing.WebServer;
import org.junit.jupiter.api.Test;

/** The readers' errors have a code, and their form for the log and for viewers keeps the place but no data. */
class ReaderErrorsTest extends EngineSuite {
    private static final String SECRET = "s3cr3t-value";

    @Test
    void anAmbiguousValueIsWithheld() {
        sandbox.project("bronze/t.yaml", "source: {file: t.csv}\ncolumns: {id: int, day: date}")
                .data("t.csv", "id,day\n1,03/04/2026\n");
        assertWithholds(ErrorCode.AMBIGUOUS_FORMAT, "03/04/2026", "column 'day'");

        sandbox.project("bronze/t.yaml", "source: {file: t.csv}\ncolumns: {id: int, price: 'decimal(9,3)'}")
                .data("t.csv", "id;price\n1;7,654\n");
        assertWithholds(ErrorCode.AMBIGUOUS_FORMAT, "7,654", "column 'price'");
    }

    @Test
    void theNamesOfAPagesTablesAreWithheld() {
        sandbox.project("bronze/t.yaml", "source: {file: t.html, selector: '#other'}")
                .data("t.html", "<table id=salaries><tr><th>id<tr><td>1</table>");
        assertWithholds(ErrorCode.EMPTY_INPUT, "salaries", "t.html");
    }

    @Test
    void aServersAnswerIsWithheldAndASecretIsInNeitherForm() {
        try (WebServer api = new WebServer()) {
            String source = "source: {url: '" + api.url("/t?k=${KEY}") + "'";
            sandbox.variable("KEY", SECRET).project("bronze/t.yaml", source + "}\ncolumns: {id: int}");
            api.answersInTurn(csv("refused,key " + SECRET + "\n1,2\n"));
            assertThat(assertWithholds(ErrorCode.COLUMN_MISSING, "refused", "page 00001")
                            .toString())
                    .doesNotContain(SECRET);

            api.answersInTurn(status(403));
            assertThat(failedStep(ErrorCode.HTTP_ERROR).withoutData().error())
                    .contains("Page 1", "answered 403. Check the credentials.")
                    .doesNotContain(SECRET);

            sandbox.project(
                    "bronze/t.yaml", source + ", records: data, paging: {type: next, path: more}}\ncolumns: {id: int}");
            api.answersInTurn(json("{'data': [{'id': 1}], 'more': ['" + SECRET + "']}"));
            assertThat(failedStep(ErrorCode.PAGING_ERROR).withoutData().error())
                    .contains("page 00001", "'more' is not a link")
                    .doesNotContain(SECRET);
        }
    }

    private Step assertWithholds(ErrorCode code, String data, String kept) {
        Step step = failedStep(code);
        assertThat(step.error()).contains(data, kept);
        assertThat(step.withoutData().error()).contains(kept).doesNotContain(data);
        return step;
    }

    private Step failedStep(ErrorCode code) {
        Step step = step(sandbox.run(), "bronze.t");
        assertThat(step.errorCode()).as(step.error()).isEqualTo(code.name());
        return step;
    }
}
