package io.smelter.cli;

import io.quarkus.runtime.annotations.QuarkusMain;
import io.smelter.error.Failure;
import io.smelter.error.RequestException;
import io.smelter.project.ProjectException;
import io.smelter.sql.Names;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.ScopeType;
import picocli.CommandLine.UnmatchedArgumentException;

/** The command line's entry point. It turns every expected failure into a message and an exit code. */
@QuarkusMain
@Command(
        name = "smelter",
        description = "Loads a data warehouse from a folder of SQL and YAML files.",
        synopsisSubcommandLabel = "COMMAND",
        subcommands = {
            InitCommand.class,
            RunCommand.class,
            ServeCommand.class,
            CheckCommand.class,
            SqlCommand.class,
            CompletionCommand.class
        },
        versionProvider = Version.class,
        resourceBundle = "help")
public final class Main {
    @Option(
            names = {"-h", "--help"},
            usageHelp = true,
            scope = ScopeType.INHERIT,
            description = "Show this help.")
    boolean help;

    @Option(
            names = {"-V", "--version"},
            versionHelp = true,
            description = "Show the version.")
    boolean version;

    private Main() {}

    public static void main(String[] args) {
        Logs.toStandardError();
        // Every command works in UTC, because JDBC drivers pass times through the JVM's zone.
        System.setProperty("user.timezone", "UTC");
        System.exit(commandLine().execute(args));
    }

    static CommandLine commandLine() {
        return new CommandLine(new Main())
                // In SQL, @name is a parameter and not a file of arguments.
                .setExpandAtFiles(false)
                .setParameterExceptionHandler((usageError, arguments) -> explain(usageError))
                .setExecutionExceptionHandler((failure, command, parsed) -> explain(failure));
    }

    private static int explain(ParameterException usageError) {
        CommandLine command = usageError.getCommandLine();
        if (command.getParent() == null
                && command.getParseResult().originalArgs().isEmpty()) {
            command.usage(command.getErr());
            return Exit.REFUSED;
        }
        Terminal.printError(
                message(usageError) + " See '" + command.getCommandSpec().qualifiedName() + " --help'.");
        return Exit.REFUSED;
    }

    private static String message(ParameterException usageError) {
        if (!(usageError instanceof UnmatchedArgumentException unmatched)) {
            return usageError.getMessage() + ".";
        }
        CommandSpec command = usageError.getCommandLine().getCommandSpec();
        String word = unmatched.getUnmatched().get(0);
        if (unmatched.isUnknownOption()) {
            String option = word.replaceFirst("(?s)=.*", "");
            return "Unknown option '" + option + "'."
                    + Names.hint(option, command.optionsMap().keySet());
        }
        return command.subcommands().isEmpty()
                ? "Unexpected argument '" + word + "'. An argument with spaces needs quotes."
                : "Unknown command '" + word + "'."
                        + Names.hint(word, command.subcommands().keySet());
    }

    private static int explain(Exception failure) throws Exception {
        if (failure instanceof Terminal.OutputLost lost) {
            if (!lost.isReaderGone()) {
                Terminal.printError(lost.getMessage());
            }
            return Exit.FAILED;
        }
        if (failure instanceof ProjectException || failure instanceof RequestException || failure instanceof Failure) {
            Terminal.printError(failure.getMessage());
            return Exit.REFUSED;
        }
        throw failure;
    }
}
