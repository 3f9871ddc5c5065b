package io.smelter.suite;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.smelter.app.ProjectCheck;
import io.smelter.app.Pushes;
import io.smelter.app.Smelter;
import io.smelter.control.Origin;
import io.smelter.control.RunRequest;
import io.smelter.control.Status;
import io.smelter.control.history.Reject;
import io.smelter.control.history.Run;
import io.smelter.control.history.Step;
import io.smelter.project.Format;
import io.smelter.testing.Archives;
import io.smelter.testing.EngineSuite;
import io.smelter.testing.TestEngine.Feature;
import io.smelter.testing.WebServer;
import io.smelter.testing.Xlsx;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import java.util.zip.GZIPOutputStream;
import org.awaitility.Awaitility;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Tables whose rows are sent to Smelter. */
class PushTest extends EngineSuite {
    private static final String IDS = "select id from bronze.t order by id";

    private static Pushes.Accepted send(Smelter smelter, String csv, @Nullable String key, boolean downstream) {
        return smelter.pushes()
                .push(
                        new Pushes.Request("bronze.t", "text/csv", key, downstream, false),
                        new ByteArrayInputStream(csv.getBytes(StandardCharsets.UTF_8)),
                        null);
    }

    private Run push(String csv, @Nullable String key, boolean downstream) {
        return end(send(sandbox.smelter(), csv, key, downstream));
    }

    private Run end(Pushes.Accepted accepted) {
        accepted.finished().orTimeout(2, TimeUnit.MINUTES).join();
        return sandbox.smelter().runs().get(accepted.runId());
    }

    @Test
    void aKeyLoadsOnce() {
        sandbox.project("bronze/t.yaml", "source: push\nwrite: append\ncolumns: {id: int}");
        Run failed = push("id\nx\n", "k", false);
        assertThat(failed.status()).isEqualTo(Status.FAILED);
        assertThat(sandbox.smelter()
                        .tables()
                        .rejects("bronze.t", failed.id(), 0, 9)
                        .items())
                .extracting(Reject::value)
                .containsExactly("x");
        assertThatThrownBy(() -> sandbox.smelter().runs().retry(failed.id(), false, null, null))
                .hasMessageContaining("Push it again");

        Smelter first = sandbox.smelter();
        List<Run> repeats;
        // An embedded warehouse has no replicas.
        try (Smelter replica = engine.has(Feature.EMBEDDED) ? null : Smelter.forService(sandbox.options())) {
            repeats = IntStream.range(0, 6)
                    .parallel()
                    .mapToObj(i -> end(send(replica == null || i % 2 == 0 ? first : replica, "id\n1\n", "k", false)))
                    .toList();
        }
        sandbox.stop();
        Run loaded = push("id\n1\n", "k", false);
        assertThat(loaded.status()).isEqualTo(Status.SUCCEEDED);
        assertThat(repeats).extracting(Run::id).containsOnly(loaded.id());
        assertThatThrownBy(() -> push("id\n2\n", "k", false)).hasMessageContaining("another body");

        push("id\n1\n", "K", false);
        push("id\n1\n", null, false);
        assertThat(sandbox.rows(IDS)).containsExactly("1", "1", "1");
    }

    @Test
    void eachPushHasItsOwnFormatAndMayBeGzipped() throws IOException {
        sandbox.project("bronze/t.yaml", "source: push\nwrite: append\ncolumns: {id: int}");
        Map<String, String> bodies = Map.of(
                "application/json", "[{\"id\": 1}]", "application/x-ndjson", "{\"id\": 2}\n", "text/csv", "id\n3\n");
        for (Map.Entry<String, String> body : bodies.entrySet()) {
            ByteArrayOutputStream packed = new ByteArrayOutputStream();
            try (OutputStream gzip = new GZIPOutputStream(packed)) {
                gzip.write(body.getValue().getBytes(StandardCharsets.UTF_8));
            }
            Pushes.Request request = new Pushes.Request("bronze.t", body.getKey(), null, false, false);
            assertThat(end(sandbox.smelter()
                                    .pushes()
                                    .push(request, new ByteArrayInputStream(packed.toByteArray()), null))
                            .error())
                    .isNull();
        }
        assertThat(sandbox.rows(IDS)).containsExactly("1", "2", "3");
    }

    private Run upload(String type, byte[] body) {
        return end(sandbox.smelter()
                .pushes()
                .push(new Pushes.Request("bronze.t", type, null, false, false), new ByteArrayInputStream(body), null));
    }

    private Run upload(String type, String body) {
        return upload(type, body.getBytes(StandardCharsets.UTF_8));
    }

    @Test
    void oneTableTakesEveryFormatWithTheOptionsAndCharsetThatSuitIt() {
        sandbox.project(
                "bronze/t.yaml",
                "source: {push: true, delimiter: ';', encoding: windows-1252, records: data, sheet: S}\nwrite: append");
        assertThat(List.of(
                        upload("application/json; charset=utf-8", "{\"data\": [{\"id\": 1, \"v\": \"é\"}]}"),
                        upload("text/csv", "id;v\n2;é\n".getBytes(StandardCharsets.ISO_8859_1)),
                        upload(
                                "text/tab-separated-values; Charset=\"UTF-16LE\"",
                                "id\tv\n3\té\n".getBytes(StandardCharsets.UTF_16LE)),
                        upload(
                                Format.XLSX.mediaType(),
                                new Xlsx()
                                        .sheet("S", "visible", List.of(List.of("id", "v"), List.of(4, "é")))
                                        .bytes()),
                        upload(
                                "application/zip",
                                Archives.zip("a.html", "\uFEFF<table><tr><th>id<th>v<tr><td>5<td>é</table>")),
                        upload("application/xml; charset=utf-8", "<all><data><id>7</id><v>é</v></data></all>"),
                        upload(Format.XLS.mediaType(), "\uFEFFid;v\n8;é\n"),
                        upload("text/csv; charset=utf-8", Archives.zstd("id;v\n6;é\n"))))
                .extracting(Run::error)
                .containsOnlyNulls();
        assertThat(sandbox.rows("select sum(id), count(distinct v), min(v) from bronze.t"))
                .containsExactly("36|1|é");
        assertThatThrownBy(() -> upload("text/csv; charset=runes", "id\n7\n")).hasMessageContaining("unknown charset");
    }

    @ParameterizedTest
    @ValueSource(strings = {"append", "replace", "merge\nkey: [id]"})
    void anOddPushDoesNotBlockTheNextNormalOne(String write) {
        sandbox.project("bronze/t.yaml", "source: push\nwrite: " + write);

        assertThat(List.of(
                        upload("text/csv", "id,v\n1,a\n"),
                        upload("text/csv", "id,v,note\n2,b,odd\n"),
                        upload("text/csv", "id,v\n3,c\n"),
                        upload("application/json", "[{\"id\": 4, \"v\": \"d\", \"tag\": 1}]"),
                        upload("application/json", "[{\"id\": 5, \"v\": \"e\"}]"),
                        upload("text/csv", "id,v\n6,f\n")))
                .extracting(Run::error)
                .containsOnlyNulls();
        assertThat(step(upload("text/csv", "id,value\n7,g\n"), "bronze.t").error())
                .contains("lacks 'v'", "brings 'value'");
        assertThat(upload("text/csv", "id,v\n8,h\n").error()).isNull();
        assertThat(step(upload("text/csv", "id\n8\n"), "bronze.t").warnings())
                .singleElement()
                .asString()
                .contains("lacks 'v'");
        assertThat(sandbox.rows("select v from bronze.t where id = '8' and v is not null"))
                .isEqualTo(write.equals("replace") ? List.of() : List.of("h"));
    }

    @Test
    void otherRunsLeaveItAlone() {
        sandbox.project("bronze/t.yaml", "source: push\nwrite: replace\ncolumns: {id: int}")
                .project("silver/n.sql", "select count(*) as n from bronze.t");
        sandbox.load();
        assertThat(sandbox.value("select n from silver.n")).isEqualTo("0");

        assertThat(push("id\n1\n2\n", null, true).steps()).hasSize(2);
        assertThat(sandbox.value("select n from silver.n")).isEqualTo("2");

        Run refresh = sandbox.load(
                RunRequest.EVERYTHING.with().fullRefresh(true).force(true).build());
        assertThat(step(refresh, "bronze.t").status()).isEqualTo(Status.UNCHANGED);
        assertThatThrownBy(() -> sandbox.run(RunRequest.EVERYTHING
                        .with()
                        .rebuild(List.of("bronze.t"))
                        .build()))
                .hasMessageContaining("pushed rows");
        assertThat(sandbox.rows(IDS)).containsExactly("1", "2");
    }

    @Test
    void withoutDeclaredColumnsItsReadersWaitAndAMergeMissesNoKey() {
        sandbox.project("bronze/t.yaml", "source: {push: true, delimiter: ';'}\nwrite: merge\nkey: [id]")
                .project("silver/a.sql", "select id from bronze.t")
                .project("gold/b.sql", "select id from silver.a");
        assertThat(ProjectCheck.run(sandbox.options()).problems()).isEmpty();
        assertThat(step(sandbox.load(), "gold.b").warnings())
                .containsExactly("Not loaded: nothing has been pushed to bronze.t yet.");

        push("id;v\n1;a\n2;b\n", null, false);
        Step merged = step(push("id;v\n2;c\n", null, true), "bronze.t");
        assertThat(merged.rows().updated()).isEqualTo(1);
        assertThat(merged.rows().missing()).isZero();
        assertThat(merged.warnings()).isEmpty();
        assertThat(sandbox.rows("select id from gold.b order by id")).containsExactly("1", "2");
    }

    @Test
    void aPushEndsWithTheServiceThatHeldIt() {
        try (WebServer slow = new WebServer()) {
            slow.answersInTurn(
                    WebServer.Answer.csv("id\n").ending(WebServer.Ending.STALLED), WebServer.Answer.csv("id\n1\n"));
            sandbox.project("bronze/t.yaml", "source: push\nwrite: append\ncolumns: {id: int}")
                    .project("silver/reader.yaml", "source: {url: '" + slow.url("/") + "'}\ndepends_on: [bronze.t]");
            sandbox.smelter().runs().start(RunRequest.EVERYTHING, Origin.api(null));
            Awaitility.await()
                    .atMost(Duration.ofMinutes(1))
                    .until(() -> slow.asked().size() == 1);
            long waiting = send(sandbox.smelter(), "id\n1\n", "k", false).runId();
            sandbox.stop();

            Run lost = sandbox.await(sandbox.smelter().runs().get(waiting));
            assertThat(lost.status()).isEqualTo(Status.CANCELLED);
            assertThat(lost.error()).contains("Push them again");
            assertThat(push("id\n1\n", "k", false).status()).isEqualTo(Status.SUCCEEDED);
            assertThat(sandbox.rows(IDS)).containsExactly("1");
        }
    }

    @Test
    void definitionsThatCouldLoseRowsAreRefused() {
        Map.of(
                        "", "Add write:",
                        "write: merge\nkey: [id]\nmissing: delete", "never all the rows",
                        "write: merge\nkey: [id]\nextract: {cursor: id}", "Remove 'extract'")
                .forEach((keys, problem) -> assertThatThrownBy(
                                sandbox.project("bronze/t.yaml", "source: push\n" + keys)::smelter)
                        .hasMessageContaining(problem));
    }

    @Test
    void theFoldersOfAZipGiveColumns() {
        sandbox.project("bronze/t.yaml", "source: push\nwrite: append\ncolumns: {id: int}");
        upload("application/zip", Archives.zip("y=1/a.csv", "id\n5\n", "y=2/a.csv", "id\n6\n"));
        assertThat(sandbox.rows("select id, y from bronze.t order by id")).containsExactly("5|1", "6|2");
    }
}
