package io.smelter.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.smelter.testing.Launcher;
import io.smelter.testing.Launcher.Result;
import io.smelter.testing.Sandbox;
import io.smelter.testing.Shop;
import io.smelter.testing.TestEngine;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LauncherIT {

    @Test
    void worksThroughALinkWithPathsRelativeToTheCaller(@TempDir Path temporary) throws IOException {
        Path folder = temporary.resolve("with space");
        Shop.in(new Sandbox(TestEngine.DUCKDB, folder));
        Path absolute = Files.createSymbolicLink(folder.resolve("absolute"), Launcher.SCRIPT);
        Path link = Files.createSymbolicLink(folder.resolve("relative"), Path.of("absolute"));
        ProcessBuilder command = new ProcessBuilder(link.toString(), "run", "--project", "project", "--data", "data")
                .directory(folder.toFile());
        command.environment().remove("SMELTER_WAREHOUSE");
        command.environment().put("JAVA_HOME", System.getProperty("java.home"));
        command.environment().put("JAVA_OPTS", "-Xmx123m -XshowSettings:vm");

        Result result = Launcher.run(command);
        // JUnit warns of links that lead out of its folder.
        Files.delete(link);
        Files.delete(absolute);

        assertThat(result.exit()).as(result.err()).isZero();
        assertThat(result.err()).contains("Max. Heap Size: 12");
        assertThat(folder.resolve(".smelter/warehouse.duckdb")).exists();
    }

    @Test
    void aCommandThatNeedsNoDuckDbWorksWhereItCannotBeUnpacked(@TempDir Path empty) {
        ProcessBuilder command = new ProcessBuilder(Launcher.SCRIPT.toString(), "run", "--help");
        command.environment().put("JAVA_OPTS", "-Djava.io.tmpdir=" + empty.resolve("missing"));

        Result result = Launcher.run(command);

        assertThat(result.exit()).as(result.err()).isZero();
    }

    @Test
    void aWrongJavaHomeIsOneSentence(@TempDir Path empty) {
        ProcessBuilder command = new ProcessBuilder(Launcher.SCRIPT.toString(), "check");
        command.environment().put("JAVA_HOME", empty.toString());

        Result result = Launcher.run(command);

        assertThat(result.exit()).isEqualTo(2);
        assertThat(result.err()).contains("JAVA_HOME").hasLineCount(1);
    }
}
