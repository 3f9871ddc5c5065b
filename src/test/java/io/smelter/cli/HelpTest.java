package io.smelter.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import picocli.CommandLine;
import picocli.CommandLine.Model.OptionSpec;

class HelpTest {

    private static final Pattern WORD = Pattern.compile("'([^']*)'|\\S+");

    private static Stream<CommandLine> commands() {
        return Stream.concat(Stream.of(Main.commandLine()), Main.commandLine().getSubcommands().values().stream());
    }

    @Test
    void everyCommandShowsExamplesThatParse() {
        commands().forEach(command -> {
            List<String> examples = command.getUsageMessage(CommandLine.Help.Ansi.OFF)
                    .lines()
                    .dropWhile(line -> !line.equals("Examples:"))
                    .filter(line -> line.startsWith("  smelter "))
                    .toList();
            assertThat(examples).as(command.getCommandName()).isNotEmpty();
            for (String example : examples) {
                String[] words = WORD.matcher(example.replaceFirst(" > .*", ""))
                        .results()
                        .map(word -> Objects.requireNonNullElse(word.group(1), word.group()))
                        .skip(1)
                        .toArray(String[]::new);
                assertThat(Main.commandLine().parseArgs(words).hasSubcommand())
                        .as(example)
                        .isTrue();
            }
        });
    }

    @Test
    void theManualHasEveryCommandAndOption() throws IOException {
        String page = Files.readString(Path.of("docs/commands.md"));
        commands().forEach(command -> {
            assertThat(page).contains(command.getCommandSpec().qualifiedName());
            command.getCommandSpec().options().stream()
                    .map(OptionSpec::longestName)
                    .forEach(option -> assertThat(page).containsPattern(option + "\\b"));
        });
    }
}
