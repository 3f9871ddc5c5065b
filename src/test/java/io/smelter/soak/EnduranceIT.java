package io.smelter.soak;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.smelter.testing.EngineSuite;
import io.smelter.testing.TestEngine.Feature;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Random;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Many runs leave the service, and the embedded warehouse, no bigger than their data asks for. */
class EnduranceIT extends EngineSuite {
    private static final int RUNS = Soak.size(40, 2000);
    private static final int ROWS = Integer.getInteger("rows", 20_000);

    private record Footprint(long heapKibibytes, long threads, long temporaryFiles) {}

    @Test
    void heapThreadsTemporaryFilesAndTheWarehouseStayFlat(@TempDir Path folder) throws IOException {
        Path temporary = Files.createDirectory(folder.resolve("tmp"));
        sandbox.variable("JAVA_OPTS", "-Xmx512m -Djava.io.tmpdir=" + temporary)
                .project(
                        "bronze/rows.yaml",
                        "source: {file: rows.csv}\nmax_rejects: 1\ncolumns: {id: int, code: text, amount: int}")
                .project("bronze/pushed.yaml", "source: push\nwrite: merge\nkey: [id]\ncolumns: {id: int, amount: int}")
                .project(
                        "silver/merged.sql",
                        "/*---\nwrite: merge\nkey: [id]\n---*/\nselect id, code, amount from bronze.rows");
        AtomicLong largestFile = new AtomicLong();
        Path file = Path.of(
                engine.has(Feature.EMBEDDED) ? sandbox.options().warehouse().toString() : "none");
        try (Replica service = new Replica(Replica.command(sandbox)).awaitStart()) {
            // The peak is in the middle of a checkpoint, when the file has grown and the log is still there.
            CompletableFuture<Boolean> watch = Soak.inBackground(() -> {
                while (ProcessHandle.of(service.pid()).isPresent()) {
                    largestFile.accumulateAndGet(bytesWithLog(file), Math::max);
                    Soak.pause(5);
                }
                return true;
            });
            Footprint early = null;
            for (int run = 1; run <= RUNS; run++) {
                load(service, run);
                early = run == RUNS / 4 ? footprint(service, temporary) : early;
            }
            Footprint late = footprint(service, temporary);
            Soak.report(engine, "after " + RUNS / 4 + " runs " + early + ", after " + RUNS + " " + late);
            assertThat(late.heapKibibytes()).isLessThan(early.heapKibibytes() + 4096);
            assertThat(late.threads()).isLessThan(early.threads() + 10);
            assertThat(late.temporaryFiles()).isLessThanOrEqualTo(early.temporaryFiles() + 1);
            assertThat(watch).isNotDone();
        }
        if (engine.has(Feature.EMBEDDED)) {
            long left = bytesWithLog(file);
            Path copy = folder.resolve("live.duckdb");
            sandbox.execute("attach '" + copy + "' as live", "copy from database warehouse to live", "detach live");
            Soak.report(
                    engine,
                    "file and log %d KiB, at most %d KiB; live data %d KiB"
                            .formatted(left >> 10, largestFile.get() >> 10, Files.size(copy) >> 10));
            assertThat(largestFile.get()).isLessThan(3 * Files.size(copy));
        }
    }

    /** One run in four replaces a table and changes a tenth of another; the rest are pushes. */
    private void load(Replica service, int run) {
        if (run % 4 == 0) {
            Random codes = new Random(1);
            int rows = engine.has(Feature.MANY_ROWS) ? ROWS : ROWS / 100;
            sandbox.data(
                    "rows.csv",
                    IntStream.range(0, rows)
                            .mapToObj(id -> id + "," + new UUID(codes.nextLong(), codes.nextLong()) + ","
                                    + (id % 10 == 0 ? run : id))
                            .collect(joining("\n", "id,code,amount\n", "\nx,y,z\n")));
        }
        Replica.Answer answer = run % 4 == 0
                ? service.post("/api/runs?wait=5m", "")
                : service.post(
                        "/api/tables/bronze.pushed/data",
                        "id,amount\n" + run % 50 + "," + run + "\n",
                        "Content-Type",
                        "text/csv");
        assertThat(answer.status()).as(answer.body()).isEqualTo(200);
    }

    private static long bytesWithLog(Path file) {
        return file.toFile().length() + Path.of(file + ".wal").toFile().length();
    }

    private static Footprint footprint(Replica service, Path temporary) throws IOException {
        try (Stream<Path> files = Files.walk(temporary)) {
            return new Footprint(
                    Long.parseLong(diagnose(service, "GC.class_histogram")
                                    .replaceFirst("(?s).*Total +\\d+ +(\\d+).*", "$1"))
                            >> 10,
                    diagnose(service, "Thread.print")
                            .lines()
                            .filter(line -> line.contains("Thread.State"))
                            .count(),
                    files.count());
        }
    }

    private static String diagnose(Replica service, String command) throws IOException {
        String jcmd = Path.of(System.getProperty("java.home"), "bin", "jcmd").toString();
        try (InputStream answer =
                new ProcessBuilder(jcmd, "" + service.pid(), command).start().getInputStream()) {
            return new String(answer.readAllBytes(), StandardCharsets.UTF_8);
        }
    }
}
