package io.smelter.testing;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.smelter.app.Options;
import io.smelter.app.Smelter;
import io.smelter.control.Origin;
import io.smelter.control.RunRequest;
import io.smelter.control.Status;
import io.smelter.control.history.RowCounts;
import io.smelter.control.history.Run;
import io.smelter.control.history.Step;
import io.smelter.sql.Values;
import io.smelter.warehouse.Rows;
import io.smelter.warehouse.Session;
import io.smelter.warehouse.Warehouse;
import io.smelter.warehouse.engine.Engines;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A project folder, a data folder and an empty warehouse, with Smelter running on them. */
public final class Sandbox implements AutoCloseable {
    private final Runnable dropWarehouse;
    private final Path folder;
    private final String warehouse;
    private final Map<String, String> environment = new HashMap<>();
    private final SettableClock clock = new SettableClock();
    private Path project;
    private Path data;
    private @Nullable Smelter smelter;
    private @Nullable Warehouse observer;

    public Sandbox(TestEngine engine, Path folder) {
        this(engine.create(folder), engine::drop, folder);
    }

    public Sandbox(TestCitus cluster, Path folder) {
        this(cluster.coordinator().url(), url -> cluster.close(), folder);
    }

    private Sandbox(String warehouse, Consumer<String> drop, Path folder) {
        this.warehouse = warehouse;
        this.dropWarehouse = () -> drop.accept(warehouse);
        this.folder = folder;
        this.project = folder.resolve("project");
        this.data = folder.resolve("data");
        variable("SMELTER_DRAIN_SECONDS", "0");
        project("smelter.yaml", "").data(".keep", "");
    }

    /** Uses folders that exist, in place of the sandbox's own. */
    public Sandbox using(Path otherProject, Path otherData) {
        project = otherProject;
        data = otherData;
        return this;
    }

    public Sandbox project(String path, String text) {
        return write(folder.resolve("project").resolve(path), text.getBytes(StandardCharsets.UTF_8));
    }

    public Sandbox data(String path, String text) {
        return data(path, text.getBytes(StandardCharsets.UTF_8));
    }

    public Sandbox data(String path, byte[] bytes) {
        return write(folder.resolve("data").resolve(path), bytes);
    }

    /** Deletes a file, named from the sandbox: {@code project/…} or {@code data/…}. */
    public Sandbox delete(String path) {
        try {
            Files.delete(folder.resolve(path));
            return this;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private Sandbox write(Path file, byte[] bytes) {
        try {
            Files.createDirectories(file.getParent());
            Files.write(file, bytes);
            return this;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public Sandbox variable(String name, String value) {
        environment.put(name, value);
        return this;
    }

    /** Gives the clock of every Smelter that is opened with {@link #options}. */
    public SettableClock clock() {
        return clock;
    }

    public Options options() {
        return Options.of(project.toString(), data.toString(), warehouse, environment)
                .withClock(clock.withZone(ZoneOffset.UTC));
    }

    public Smelter smelter() {
        if (smelter == null) {
            smelter = Smelter.forService(options());
        }
        return smelter;
    }

    /** Runs to the end, whatever the outcome. */
    public Run run(RunRequest request) {
        return await(smelter().runs().start(request, Origin.api(null)));
    }

    public Run run(String... select) {
        return run(RunRequest.EVERYTHING.only(List.of(select)));
    }

    public Run await(Run run) {
        smelter().runs().whenFinished(run.id()).orTimeout(2, TimeUnit.MINUTES).join();
        return smelter().runs().get(run.id());
    }

    /** Runs, and requires success and counts that add up. */
    public Run load(RunRequest request) {
        Run run = run(request);
        assertThat(run.status()).as(run.error()).isEqualTo(Status.SUCCEEDED);
        for (Step step : run.steps()) {
            RowCounts rows = step.rows();
            assertThat(rows.read())
                    .as(step.table())
                    .isEqualTo(rows.inserted()
                            + rows.updated()
                            + rows.unchanged()
                            + rows.deleted()
                            + rows.superseded()
                            + rows.filtered()
                            + rows.rejected());
        }
        return run;
    }

    public Run load(String... select) {
        return load(RunRequest.EVERYTHING.only(List.of(select)));
    }

    /** Runs, requires failure, and gives the error. */
    public String failure(String... select) {
        Run run = run(select);
        assertThat(run.status()).isEqualTo(Status.FAILED);
        return requireNonNull(run.error());
    }

    /** Each row as its values in their plain spelling with | between them, and null as {@code null}. */
    public List<String> rows(String sql) {
        return observer().read(session -> {
            List<String> lines = new ArrayList<>();
            try (Rows rows = session.stream(sql)) {
                for (Object[] row; (row = rows.next()) != null; ) {
                    lines.add(Arrays.stream(row)
                            .map(value -> value == null ? "null" : Values.format(value))
                            .collect(joining("|")));
                }
            }
            return lines;
        });
    }

    public String value(String sql) {
        List<String> rows = rows(sql);
        assertThat(rows).hasSize(1);
        return rows.get(0);
    }

    /** Runs statements as the user would in a tool of their own. */
    public Sandbox execute(String... statements) {
        try (Session session = observer().privateSession()) {
            Arrays.stream(statements).forEach(session::execute);
        }
        return this;
    }

    /** The warehouse, by connections that are not Smelter's. */
    public Warehouse observer() {
        if (observer == null) {
            observer = Engines.open(options().warehouse(), new Warehouse.Options(4, List.of(), null, null));
        }
        return observer;
    }

    /** Stops Smelter; the next use starts it again. */
    public void stop() {
        Optional.ofNullable(observer).ifPresent(Warehouse::close);
        Optional.ofNullable(smelter).ifPresent(Smelter::close);
        observer = null;
        smelter = null;
    }

    @Override
    public void close() {
        stop();
        dropWarehouse.run();
    }
}
