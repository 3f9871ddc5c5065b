package io.smelter.testing;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.smelter.control.Status;
import io.smelter.control.history.Reject;
import io.smelter.control.history.Run;
import io.smelter.control.history.Step;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.Assertions;
import org.junit.jupiter.api.function.Executable;

/** Many small files, each with a table and an expected outcome of its own, loaded in one run because runs are slow. */
public final class FileCases {
    private final Sandbox sandbox;
    private final List<Consumer<Run>> expectations = new ArrayList<>();

    public FileCases(Sandbox sandbox) {
        this.sandbox = sandbox;
    }

    /** The table {@code bronze.NAME}, read from {@code NAME.csv}. */
    public Case file(String name, String text) {
        return file(name, text.getBytes(StandardCharsets.UTF_8));
    }

    public Case file(String name, byte[] bytes) {
        sandbox.data(name + ".csv", bytes);
        return table(name, name + ".csv");
    }

    /** The table named like the file, less its extensions. */
    public Case saved(String fileName, byte[] bytes) {
        sandbox.data(fileName, bytes);
        return table(fileName.substring(0, fileName.indexOf('.')), fileName);
    }

    public Case saved(String fileName, String text) {
        return saved(fileName, text.getBytes(StandardCharsets.UTF_8));
    }

    public Case table(String name, String glob) {
        return new Case(name, glob).define();
    }

    /** Runs, and reports every expectation that is not met. */
    public void verify() {
        Run run = sandbox.run();
        Assertions.assertAll(expectations.stream().<Executable>map(expectation -> () -> expectation.accept(run)));
    }

    /** One table. Its settings are written as the inside of a YAML flow map. */
    public final class Case {
        private final String name;
        private final String table;
        private String source;
        private String settings = "";

        private Case(String name, String glob) {
            this.name = name;
            this.table = "bronze." + name;
            this.source = "file: '" + glob + "'";
        }

        private Case define() {
            sandbox.project("bronze/" + name + ".yaml", "source: {" + source + "}\n" + settings);
            return this;
        }

        public Case source(String options) {
            source += ", " + options;
            return define();
        }

        public Case columns(String columns) {
            settings += "columns: {" + columns + "}\n";
            return define();
        }

        public Case allowingRejects() {
            settings += "max_rejects: 100%\n";
            return define();
        }

        /** The rows of these columns (names with commas between them), in any order, as {@link Sandbox#rows} has them. */
        public Case gives(String columns, String... rows) {
            return selects(
                    Stream.of(columns.split(", ", -1))
                            .map(sandbox.observer().dialect()::quote)
                            .collect(joining(", ")),
                    rows);
        }

        public Case selects(String selectList, String... rows) {
            return expect((run, step) -> {
                assertThat(step.status()).as("%s: %s", name, step.error()).isEqualTo(Status.SUCCEEDED);
                assertThat(sandbox.rows("select " + selectList + " from " + table))
                        .as(name)
                        .containsExactlyInAnyOrder(rows);
            });
        }

        /** Each reject's sentence starts with the text in its place. */
        public Case rejects(String... starts) {
            return withRejects(rejects -> assertThat(rejects.stream()
                            .map(reject -> reject.file() + ":" + reject.line() + ": " + reject.describe()))
                    .as(name)
                    .hasSize(starts.length)
                    .zipSatisfy(
                            List.of(starts),
                            (sentence, start) -> assertThat(sentence).startsWith(start)));
        }

        public Case withRejects(Consumer<List<Reject>> check) {
            return expect((run, step) -> check.accept(
                    sandbox.smelter().tables().rejects(table, run.id(), 0, 1000).items()));
        }

        public Case warns(String... parts) {
            return expect((run, step) ->
                    assertThat(String.join("\n", step.warnings())).as(name).contains(parts));
        }

        public void fails(String... parts) {
            expect((run, step) -> assertThat(step.error()).as(name).contains(parts));
        }

        private Case expect(BiConsumer<Run, Step> expectation) {
            expectations.add(run -> expectation.accept(run, run.step(table).orElseThrow()));
            return this;
        }
    }
}
