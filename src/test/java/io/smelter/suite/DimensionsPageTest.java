package io.smelter.suite;

import static org.assertj.core.api.Assertions.assertThat;

import io.smelter.testing.EngineSuite;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

/** Follows {@code docs/dimensions.md} from top to bottom: saves its files, and compares its tables with real loads. */
class DimensionsPageTest extends EngineSuite {
    private static final Pattern FILE_OR_TABLE = Pattern.compile(
            "```(?:yaml\n# (?<definition>\\S+)|csv (?<data>\\S+))\n(?<text>[^`]*)```|<!-- from (?<from>.*) -->\n(?<table>(?:\\|.*\n)+)");

    @Test
    void itsTablesAreWhatItsFilesLoad() throws IOException {
        Matcher block = FILE_OR_TABLE.matcher(Files.readString(Path.of("docs/dimensions.md")));
        int compared = 0;
        while (block.find()) {
            if (block.group("definition") != null) {
                sandbox.project(block.group("definition"), block.group("text"));
            } else if (block.group("data") != null) {
                sandbox.data(block.group("data"), block.group("text"));
            } else {
                compare(block.group("table").lines().toList(), block.group("from"));
                compared++;
            }
        }
        assertThat(compared).isEqualTo(5);
    }

    private void compare(List<String> table, String from) {
        sandbox.load(from.split(" ", -1)[0]);
        String columns = table.get(0).replaceAll("^\\||\\|$", "").replace('|', ',');
        assertThat(sandbox.rows("select " + columns + " from " + from))
                .map(row -> "| " + row.replace("T00:00:00", "").replace("|", " | ") + " |")
                .isEqualTo(
                        table.stream().skip(2).map(row -> row.replace("**", "")).toList());
    }
}
