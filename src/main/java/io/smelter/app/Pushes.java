package io.smelter.app;

import io.smelter.control.PushKeys;
import io.smelter.control.RunRequest;
import io.smelter.project.Format;
import io.smelter.project.Project;
import io.smelter.project.Source;
import io.smelter.project.Table;
import io.smelter.run.Plan;
import io.smelter.run.Projects;
import io.smelter.run.RequestException;
import io.smelter.run.Runner;
import io.smelter.source.Sources;
import io.smelter.source.Spool;
import io.smelter.source.Upload;
import java.io.IOException;
import java.io.InputStream;
import java.time.Clock;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import static io.smelter.sql.Names.fold;
import static java.util.stream.Collectors.joining;

/** Takes bodies for the tables with {@code source: push}, and queues the runs that load them. */
public final class Pushes {
    static final String TRIGGER = "push";

    private static final int LONGEST_KEY = 255;

    /**
     * What came with a body.
     *
     * @param downstream whether to load what depends on the table too
     * @param force lets the body empty or shrink the table
     */
    public record Request(
            String table, @Nullable String contentType, @Nullable String idempotencyKey, boolean downstream, boolean force) {}

    /** {@code finished} completes once the run has ended and the body is deleted. */
    public record Accepted(long runId, CompletableFuture<Void> finished) {}

    private final Projects projects;
    private final Runner runner;
    private final Runs runs;
    private final Spool spool;
    private final int mostMebibytes;
    private final Clock clock;

    Pushes(Projects projects, Runner runner, Runs runs, Spool spool, int mostMebibytes, Clock clock) {
        this.projects = projects;
        this.runner = runner;
        this.runs = runs;
        this.spool = spool;
        this.mostMebibytes = mostMebibytes;
        this.clock = clock;
    }

    /** For a repeated key, gives the earlier run and queues nothing. */
    public Accepted push(Request request, InputStream body) {
        Project project = projects.current();
        Table table = Tables.find(project, request.table());
        if (!(table.source() instanceof Source.Push source)) {
            throw new RequestException(
                    RequestException.Kind.CONFLICT,
                    table.name() + " takes no pushes. Give it source: push, or start a run of it.");
        }
        Optional<String> key = Optional.ofNullable(request.idempotencyKey());
        if (key.filter(text -> text.isBlank() || text.length() > LONGEST_KEY).isPresent()) {
            throw RequestException.invalid("An Idempotency-Key has 1 to " + LONGEST_KEY + " characters.");
        }
        Format format = format(request, source);
        RunRequest run = RunRequest.EVERYTHING
                .with()
                .select(List.of(table.name().key()))
                .downstream(request.downstream())
                .force(request.force())
                .build();
        Plan plan = Plan.of(project, run, clock.instant());
        Upload upload = receive(body);
        try {
            Runner.Queued queued = runner.push(
                    plan,
                    TRIGGER,
                    table, new Sources.Body(upload.file(), format),
                    key.map(text -> PushKeys.Key.of(table.name(), text, upload.digest())));
            CompletableFuture<Void> finished = runs.whenFinished(queued.runId());
            if (!queued.isNew()) {
                upload.delete();
            }
            // A copy, so that a caller who stops waiting does not stop the deletion.
            return new Accepted(queued.runId(), finished.thenRun(upload::delete).copy());
        } catch (RuntimeException e) {
            upload.delete();
            throw e;
        }
    }

    private static Format format(Request request, Source.Push source) {
        String type = Objects.requireNonNullElse(request.contentType(), "");
        Optional<Format> sent = Format.ofMediaType(type);
        Format stated = source.options().format();
        if (fold(type).startsWith("multipart/")) {
            throw new RequestException(
                    RequestException.Kind.UNSUPPORTED,
                    "A form is not read. Send the file as the body: curl --data-binary @FILE -H 'Content-Type: text/csv'.");
        }
        return Optional.ofNullable(stated)
                .or(() -> sent)
                .orElseThrow(() -> new RequestException(
                        RequestException.Kind.UNSUPPORTED,
                        "The Content-Type names no format. Set 'format' in the source, or send one of "
                                + Arrays.stream(Format.values()).map(Format::mediaType).collect(joining(", "))
                                + ". With curl, use --data-binary: -d drops the line ends."));
    }

    private Upload receive(InputStream body) {
        try {
            return Upload.receive(spool, body, (long) mostMebibytes << 20)
                    .orElseThrow(() -> new RequestException(
                            RequestException.Kind.TOO_LARGE,
                            "The body is larger than " + mostMebibytes
                                    + " MiB. Split it, gzip it, or raise SMELTER_MAX_PUSH_MB."));
        } catch (IOException e) {
            throw RequestException.invalid("The body did not arrive whole, or could not be stored. Nothing was loaded.");
        }
    }
}
