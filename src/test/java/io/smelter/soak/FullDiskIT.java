package io.smelter.soak;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.smelter.testing.EngineSuite;
import io.smelter.testing.TestEngine.Feature;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The service gets a small disk of its own, for the embedded warehouse and the temporary files, and that fills up. */
class FullDiskIT extends EngineSuite {
    private static final List<String> PRIVATE_MOUNTS = List.of("unshare", "--map-root-user", "--mount");

    @Test
    void theLoadFailsWithThatCauseNothingIsLostAndTheNextRunWorks(@TempDir Path disk) throws Exception {
        engine.assume(Feature.EMBEDDED);
        assumeTrue(
                new ProcessBuilder("sh", "-c", String.join(" ", PRIVATE_MOUNTS) + " true")
                                .start()
                                .waitFor()
                        == 0,
                "It needs Linux's user namespaces, to mount a small disk");
        sandbox.project("smelter.yaml", "params: {rows: int}")
                .project("bronze/t.sql", "select range as id, md5(range::text) as code from range(@rows)");
        ProcessBuilder command = Replica.command(sandbox);
        command.environment().put("SMELTER_WAREHOUSE", disk + "/warehouse.duckdb");
        command.command()
                .addAll(
                        0,
                        List.of("sh", "-c", "mount -t tmpfs -o size=100m disk \"$0\" && exec \"$@\"", disk.toString()));
        command.command().addAll(0, PRIVATE_MOUNTS);

        try (Replica service = new Replica(command).awaitStart()) {
            Path filler = Path.of("/proc/" + service.pid() + "/root" + disk + "/filler");
            Random random = new Random(1);
            for (int round = 0; round < Soak.size(4, 40); round++) {
                int before = 1000 + round;
                assertThat(load(service, before).status()).isEqualTo(200);
                // A small load fails in the log, and a large one in the file. With no room at all, a run is not even
                // queued.
                int rows = round % 2 == 0 ? 100_000 : 600_000;
                fill(filler, round < 2 ? 0 : random.nextInt(1 << random.nextInt(10, 21)));

                Replica.Answer full = load(service, rows);

                if (full.status() != 200) {
                    assertThat(full.body())
                            .as("round %d, status %d", round, full.status())
                            .contains("disk is full");
                    assertThat(rowCount(service)).as(full.body()).isEqualTo(before);
                }
                assertThat(round >= 2 || full.status() != 200).isTrue();
                Files.delete(filler);
                Replica.Answer again = load(service, rows);
                assertThat(again.status()).as(again.body()).isEqualTo(200);
                assertThat(rowCount(service)).isEqualTo(rows);
            }
            assertThat(service.log()).doesNotContain("internal error");
        }
    }

    private static Replica.Answer load(Replica service, int rows) {
        return service.post("/api/runs?wait=30s", "{\"params\": {\"rows\": " + rows + "}}");
    }

    private static int rowCount(Replica service) {
        Replica.Answer rows = service.get("/api/tables/bronze.t/rows?format=csv");
        assertThat(rows.status()).as(rows.body()).isEqualTo(200);
        return (int) rows.body().lines().count() - 1;
    }

    private static void fill(Path filler, int bytesToLeave) throws Exception {
        assertThat(new ProcessBuilder(
                                "sh",
                                "-c",
                                "cat /dev/zero >\"$0\"; truncate -s -\"$1\" \"$0\"",
                                filler.toString(),
                                "" + bytesToLeave)
                        .start()
                        .waitFor())
                .isZero();
    }
}
