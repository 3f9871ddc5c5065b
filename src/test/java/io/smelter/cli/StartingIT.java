package io.smelter.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.smelter.testing.Launcher;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A newcomer's first commands, typed into a shell in an empty folder. */
class StartingIT {

    private static final Pattern BLOCK = Pattern.compile("(?s)```(?:console|\\w+ (?<path>\\S+))\n(?<text>.*?)```");

    @TempDir
    Path folder;

    private Launcher.Result shell(String script) {
        ProcessBuilder command = new ProcessBuilder("bash", "-ec", script).directory(folder.toFile());
        command.environment().keySet().removeIf(name -> name.startsWith("SMELTER_"));
        command.environment().merge("PATH", Launcher.SCRIPT.getParent().toString(), (path, own) -> own + ":" + path);
        Launcher.Result result = Launcher.run(command);
        assertThat(result.exit()).as(script + "\n" + result).isZero();
        return result;
    }

    private void save(String path, String text) throws IOException {
        Files.createDirectories(folder.resolve(path).getParent());
        Files.writeString(folder.resolve(path), text);
    }

    /** The page leaves out a run's summary, whose times vary, and so shows the end of what each command prints. */
    @Test
    void theTutorialDoesWhatItShows() throws IOException {
        Matcher block = BLOCK.matcher(Files.readString(Path.of("docs/tutorial.md")));
        StringBuilder exports = new StringBuilder();
        int commands = 0;
        while (block.find()) {
            if (block.group("path") != null) {
                save(block.group("path"), block.group("text"));
                continue;
            }
            for (String exchange : block.group("text").substring(2).split("(?m)^\\$ ", -1)) {
                String[] typedAndShown = exchange.split("\n", 2);
                assertThat(shell(exports + typedAndShown[0]).out()).endsWith(typedAndShown[1]);
                exports.append(exchange.startsWith("export ") ? exchange : "");
                commands++;
            }
        }
        assertThat(commands).isGreaterThan(10);
    }

    @Test
    void thePrintedCommandWorksWhereverTheFilesAre() throws IOException {
        save("it's $HOME/north/a b.csv", "id\n1\n");
        save("it's $HOME/south/c.csv", "id\n2\n");
        save("work/.keep", "");
        Files.createSymbolicLink(folder.resolve("work/go"), Launcher.SCRIPT);
        Launcher.Result result = shell("""
                cd work
                ./go init 'my dw' ../it*/*/*.csv --warehouse 'a b.duckdb' > first
                eval "$(tail -1 first)" >&2
                ./go sql --csv --warehouse 'a b.duckdb' 'select a.id + c.id as n from bronze.a_b a, bronze.c c'
                tail -1 first
                """);
        assertThat(result.out()).startsWith("n\n3\n  ./go run --project 'my dw' --data '");
        assertThat(folder.resolve("work/my dw/bronze/../.schemas/table.json"))
                .hasSameTextualContentAs(Path.of("src/main/resources/schemas/table.json"));
    }

    @Test
    void itTellsItsVersionAndCompletesItsOptions() {
        assertThat(shell("""
                smelter --version
                set +e
                . <(smelter completion)
                COMP_WORDS=(smelter run --ful) COMP_CWORD=2 COMP_LINE='smelter run --ful'
                _complete_smelter
                echo "${COMPREPLY[@]}"
                """).out()).matches("smelter \\d+\\.\\d+\\S*\n--full-refresh\n");
    }
}
