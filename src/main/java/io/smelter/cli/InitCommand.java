package io.smelter.cli;

import io.smelter.app.Options;
import io.smelter.app.init.Init;
import io.smelter.app.init.JdbcUrl;
import io.smelter.error.RequestException;
import io.smelter.source.draft.FileDrafter;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "init", description = "Draft a project from files, or from a database's tables.", sortOptions = false)
final class InitCommand implements Callable<Integer> {

    @Parameters(index = "0", paramLabel = "DIR", description = "The project's folder. No file in it is overwritten.")
    Path folder = Path.of("");

    @Parameters(
            index = "1..*",
            paramLabel = "FILE",
            description = "Files, or folders of them. With --connection: tables, or patterns such as 'sales.*'.")
    List<Path> inputs = new ArrayList<>();

    @Option(
            names = "--connection",
            paramLabel = "NAME[=URL]",
            description = "A JDBC URL, or a connection of smelter.yaml. The password is read from NAME_PASSWORD.")
    @Nullable
    String connection;

    @Option(
            names = "--source",
            paramLabel = "KEY=VALUE",
            description = "How the files are read: encoding, delimiter, header, sheet, records and so on.")
    Map<String, String> source = new LinkedHashMap<>();

    @Option(
            names = "--columns",
            paramLabel = "NAME",
            split = ",",
            description =
                    "Names to find the header by; with header=false, the columns in order; for fixed width, NAME:1-10.")
    List<String> columns = new ArrayList<>();

    @Option(
            names = "--max-rejects",
            paramLabel = "N",
            description = "How many unreadable rows of each file a draft may send to etl.rejects.")
    long maxRejects;

    @Mixin
    Locations locations = new Locations();

    @Override
    public Integer call() {
        if (locations.project != null) {
            throw RequestException.invalid("init takes the project's folder as DIR. Leave out --project.");
        }
        if (connection != null && !(source.isEmpty() && columns.isEmpty() && maxRejects == 0)) {
            throw RequestException.invalid(
                    "--source, --columns and --max-rejects are for files. Leave them out, or --connection.");
        }
        Options options = Options.of(folder.toString(), locations.data, locations.warehouse, System.getenv());
        List<String> names = inputs.stream().map(Path::toString).toList();
        boolean isDataStated = locations.data != null
                || !System.getenv().getOrDefault("SMELTER_DATA", "").isBlank();
        Init.Report report = connection == null
                ? new Init(options).fromFiles(names, isDataStated, new FileDrafter.Hints(source, columns, maxRejects))
                : new Init(options).fromDatabase(connection, names);
        report.problems().forEach(Terminal::printError);

        Terminal.print(lines(report));
        return report.problems().isEmpty() ? Exit.DONE : Exit.FAILED;
    }

    private List<String> lines(Init.Report report) {
        List<String> lines = new ArrayList<>();
        for (Init.Written written : report.written()) {
            lines.add("Drafted " + written.file());
            written.cautions().forEach(caution -> lines.add("  " + caution));
        }
        report.kept().forEach(file -> lines.add("Kept    " + file + ", which was there already."));
        if (lines.isEmpty()) {
            return report.problems().isEmpty()
                    ? List.of(
                            folder + " is a project. To draft tables in it:",
                            "  " + Shell.line(List.of(Shell.launcher(), "init", Shell.path(folder))) + " FILE...")
                    : lines;
        }
        lines.add("");
        lines.addAll(report.notes());
        List<String> command = new ArrayList<>(List.of(Shell.launcher(), "run"));
        if (!report.dataHasAllFiles()) {
            report.written().forEach(written -> command.add(written.table().toString()));
        }
        command.addAll(List.of("--project", Shell.path(folder)));
        report.data()
                .or(() -> Optional.ofNullable(locations.data).map(Path::of))
                .ifPresent(data -> command.addAll(List.of("--data", Shell.path(data))));
        if (locations.warehouse != null) {
            command.addAll(warehouseFlag(locations.warehouse, lines::add));
        }
        lines.add("Read the drafts' comments, then load them:");
        lines.add("  " + Shell.line(command));
        return lines;
    }

    /** Gives the {@code --warehouse} flag without its secrets, because the output may end up in a log. */
    private static List<String> warehouseFlag(String warehouse, Consumer<String> note) {
        if (!JdbcUrl.isJdbcUrl(warehouse)) {
            return List.of("--warehouse", warehouse);
        }
        JdbcUrl url = new JdbcUrl(warehouse);
        if (url.ifSafeToShow().isEmpty()) {
            note.accept("Before you go on, set the variable SMELTER_WAREHOUSE to the warehouse's URL.");
        } else if (url.hasPassword()) {
            note.accept("Before you go on, set the variable SMELTER_WAREHOUSE_PASSWORD to the warehouse's password.");
        }
        return url.ifSafeToShow().map(text -> List.of("--warehouse", text)).orElse(List.of());
    }
}
