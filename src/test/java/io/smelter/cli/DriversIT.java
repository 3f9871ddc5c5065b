package io.smelter.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.smelter.testing.Launcher;
import io.smelter.testing.Launcher.Result;
import io.smelter.testing.Sandbox;
import io.smelter.testing.SourceDatabase;
import io.smelter.testing.TestEngine;
import java.io.IOException;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** JDBC drivers, as the launcher finds and runs them. */
class DriversIT {

    @Test
    void aDriverBesideTheLauncherIsUsedAndTheClassArchiveStaysValid(@TempDir Path folder)
            throws IOException, URISyntaxException {
        SourceDatabase erp = new SourceDatabase("jdbc:sqlite:" + folder.resolve("erp.db"))
                .execute("create table t (n int)", "insert into t values (7)");
        try (Sandbox sandbox = new Sandbox(TestEngine.DUCKDB, folder)) {
            sandbox.project("smelter.yaml", erp.settings())
                    .project("bronze/t.yaml", "source: {connection: erp, table: t}");
            // A second home on the same build, so that the checkout's own drivers folder is left alone.
            Path home = Files.createDirectory(folder.resolve("other home"));
            List<String> shared = List.of("src", "target");
            assertThat(Launcher.run(sandbox, "--help").exit()).isZero();
            // With its own time, or the build would look stale.
            Files.copy(
                    Launcher.SCRIPT.resolveSibling("pom.xml"),
                    home.resolve("pom.xml"),
                    StandardCopyOption.COPY_ATTRIBUTES);
            for (String name : shared) {
                Files.createSymbolicLink(home.resolve(name), Launcher.SCRIPT.resolveSibling(name));
            }
            ProcessBuilder command = Launcher.command(sandbox, "run");
            command.command()
                    .set(
                            0,
                            Files.copy(Launcher.SCRIPT, home.resolve("smelter"), StandardCopyOption.COPY_ATTRIBUTES)
                                    .toString());
            Result without = Launcher.run(command);
            command.environment().put("JAVA_OPTS", "-Xlog:class+load:stdout");
            Path jar = Path.of(org.sqlite
                    .JDBC
                    .class
                    .getProtectionDomain()
                    .getCodeSource()
                    .getLocation()
                    .toURI());
            Files.copy(jar, Files.createDirectory(home.resolve("drivers")).resolve("any name.jar"));

            Result with = Launcher.run(command);
            // JUnit warns of links that lead out of its folder.
            for (String name : shared) {
                Files.delete(home.resolve(name));
            }

            assertThat(without.out() + without.err()).contains("drivers folder").doesNotContain("Building");
            assertThat(with.exit()).as(with.err()).isZero();
            assertThat(with.out()).contains("io.smelter.cli.Main source: shared objects file");
            assertThat(sandbox.value("select n from bronze.t")).isEqualTo("7");
        }
    }

    @Test
    void aUrlThatTheDriverCannotParseIsNotLogged(@TempDir Path folder) {
        try (Sandbox sandbox = new Sandbox(TestEngine.DUCKDB, folder)) {
            sandbox.project(
                            "smelter.yaml",
                            new SourceDatabase("jdbc:postgresql://127.0.0.1/too/deep?password=hunter2").settings())
                    .project("bronze/t.yaml", "source: {connection: erp, table: t}");

            Result result = Launcher.run(sandbox, "run");

            assertThat(result.out() + result.err()).contains("Correct the URL").doesNotContain("hunter2");
        }
    }
}
