package io.smelter.app;

import static java.util.stream.Collectors.joining;

import io.smelter.control.Origin;
import io.smelter.control.RunRequest;
import io.smelter.control.queue.IdempotencyKeys;
import io.smelter.error.ErrorCode;
import io.smelter.error.Failure;
import io.smelter.error.RequestException;
import io.smelter.project.Format;
import io.smelter.project.Source;
import io.smelter.project.Table;
import io.smelter.project.graph.Project;
import io.smelter.run.Runner;
import io.smelter.run.dispatch.Submission;
import io.smelter.run.plan.Plan;
import io.smelter.run.plan.Projects;
import io.smelter.source.archive.ZipArchive;
import io.smelter.source.read.Sources;
import io.smelter.source.spool.Spool;
import io.smelter.source.spool.Upload;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.Charset;
import java.time.Clock;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.regex.Pattern;
import org.apache.commons.fileupload2.core.ParameterParser;
import org.jspecify.annotations.Nullable;

/** Takes bodies for the tables with {@code source: push}, and queues the runs that load them. */
public final class Pushes {

    /**
     * The options of a push.
     *
     * @param downstream whether to load what depends on the table too
     * @param force lets the body empty or shrink the table
     */
    public record Request(
            String table,
            @Nullable String contentType,
            @Nullable String idempotencyKey,
            boolean downstream,
            boolean force) {}

    /** A queued push. {@code finished} completes once the run has ended and the body is deleted. */
    public record Accepted(long runId, CompletableFuture<Void> finished) {}

    private static final Pattern ZIP_TYPE = Pattern.compile("(?is)\\s*application/(zip|x-zip-compressed)\\s*(;.*)?");

    private final Projects projects;
    private final Runner runner;
    private final Runs runs;
    private final Spool spool;
    private final int maxMebibytes;
    private final Clock clock;

    Pushes(Projects projects, Runner runner, Runs runs, Spool spool, int maxMebibytes, Clock clock) {
        this.projects = projects;
        this.runner = runner;
        this.runs = runs;
        this.spool = spool;
        this.maxMebibytes = maxMebibytes;
        this.clock = clock;
    }

    /**
     * Stores the body and queues its run. For a repeated Idempotency-Key it gives the earlier run, and queues nothing.
     */
    public Accepted push(Request request, InputStream body, @Nullable String caller) {
        Project project = projects.current();
        Table table = Tables.find(project, request.table());
        if (!(table.source() instanceof Source.Push source)) {
            throw new RequestException(
                    ErrorCode.CONFLICT, table.name() + " takes no pushes. Give it source: push, or start a run of it.");
        }
        Optional<String> key = Runs.checkedKey(request.idempotencyKey());

        RunRequest run = RunRequest.EVERYTHING
                .with()
                .select(List.of(table.name().key()))
                .downstream(request.downstream())
                .force(request.force())
                .build();
        Plan plan = Plan.of(project, run, clock.instant());
        Received received = receive(request, source, body);
        Upload upload = received.upload();
        try {
            Submission queued = runner.push(
                    plan,
                    Origin.push(caller),
                    table,
                    received.body(),
                    key.map(text -> IdempotencyKeys.Key.ofPush(table.name(), text, upload.digest())));
            CompletableFuture<Void> finished = runs.whenFinished(queued.runId());
            if (!queued.isNew()) {
                upload.delete();
            }
            // The caller gets a copy of the future, so that its timeout does not prevent the deletion.
            return new Accepted(queued.runId(), finished.thenRun(upload::delete).copy());
        } catch (RuntimeException e) {
            upload.delete();
            throw e;
        }
    }

    private record Received(Upload upload, Sources.Body body) {}

    private Received receive(Request request, Source.Push source, InputStream body) {
        String type = Objects.requireNonNullElse(request.contentType(), "");
        try {
            long maxBytes = (long) maxMebibytes << 20;
            Optional<FormFile> form = FormFile.of(type, body, maxBytes);
            String fileName = form.flatMap(FormFile::fileName).orElse("");
            String fileType = form.isPresent() ? form.get().contentType().orElse("") : type;
            boolean isZip =
                    ZipArchive.isZipName(fileName) || ZIP_TYPE.matcher(fileType).matches();
            Format format = Optional.ofNullable(source.options().format())
                    .or(() -> Format.ofFileName(fileName))
                    .or(() -> Format.ofMediaType(fileType))
                    .orElse(null);
            if (format == null && !isZip) {
                throw unknownFormat();
            }
            String charset = charset(fileType);
            Upload upload = Upload.receive(spool, form.isPresent() ? form.get() : body, maxBytes)
                    .orElseThrow(() -> new RequestException(
                            ErrorCode.TOO_LARGE,
                            "The body is larger than " + maxMebibytes
                                    + " MiB. Split it, gzip it, or raise SMELTER_MAX_PUSH_MB."));
            return new Received(upload, new Sources.Body(upload.file(), format, charset));
        } catch (IOException e) {
            if (Failure.saysDiskFull(e.getMessage())) {
                throw new RequestException(ErrorCode.DISK_FULL, Failure.DISK_FULL + " The body could not be stored.");
            }
            throw RequestException.invalid(
                    "The body did not arrive whole, or could not be stored. Nothing was loaded.");
        }
    }

    private static @Nullable String charset(String contentType) {
        ParameterParser parser = new ParameterParser();
        parser.setLowerCaseNames(true);
        String name = parser.parse(contentType, ';').get("charset");
        try {
            // The file command calls whatever is not text charset=binary.
            return name == null || name.equalsIgnoreCase("binary")
                    ? null
                    : Charset.forName(name).name();
        } catch (IllegalArgumentException e) {
            throw new RequestException(
                    ErrorCode.UNSUPPORTED_MEDIA_TYPE,
                    "The Content-Type names an unknown charset. Common ones are utf-8, utf-16 and windows-1252.");
        }
    }

    private static RequestException unknownFormat() {
        return new RequestException(
                ErrorCode.UNSUPPORTED_MEDIA_TYPE,
                "The Content-Type names no format. Set 'format' in the source, or send one of "
                        + Arrays.stream(Format.values()).map(Format::mediaType).collect(joining(", "))
                        + " or application/zip. With curl, use --data-binary or -F: -d drops the line ends.");
    }
}
