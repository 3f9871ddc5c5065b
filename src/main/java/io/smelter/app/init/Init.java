package io.smelter.app.init;

import static io.smelter.error.Message.safe;

import io.smelter.app.Options;
import io.smelter.error.ErrorCode;
import io.smelter.error.Failure;
import io.smelter.error.Problem;
import io.smelter.project.Settings;
import io.smelter.source.draft.*;
import io.smelter.source.draft.DatabaseDrafter;
import io.smelter.source.draft.Draft;
import io.smelter.source.draft.FileDrafter;
import io.smelter.source.jdbc.Inventory;
import io.smelter.source.spool.Spool;
import io.smelter.sql.Names;
import io.smelter.sql.TableName;
import io.smelter.warehouse.Session;
import io.smelter.warehouse.Warehouse;
import io.smelter.warehouse.engine.Engines;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Implements {@code smelter init}, which makes a folder a project and drafts a definition for each file or database
 * table.
 */
public final class Init {

    /** A new definition. */
    public record Written(TableName table, Path file, List<String> cautions) {}

    /**
     * The result of {@code init}.
     *
     * @param kept the definitions that were there already, and were left as they are
     * @param problems why a file or a table has no draft
     * @param notes what the user has to know or do before the first run
     * @param data the folder that the drafts' paths start from, if they have any
     * @param dataHasAllFiles whether that folder also suits the tables that the project had
     */
    public record Report(
            List<Written> written,
            List<Path> kept,
            List<String> problems,
            List<String> notes,
            Optional<Path> data,
            boolean dataHasAllFiles) {}

    /** A draft and the candidates for its table's name, best first. */
    private record Proposal(Draft draft, List<String> labels) {}

    private final Options options;
    private final ProjectFolder folder;
    private final List<Proposal> proposals = new ArrayList<>();
    private final List<String> problems = new ArrayList<>();
    private final List<String> notes = new ArrayList<>();

    public Init(Options options) {
        this.options = options;
        this.folder = new ProjectFolder(options.project(), options.projectEnvironment());
    }

    /**
     * Drafts files, and the files in folders.
     *
     * @param isDataStated whether the data folder is the user's choice, and not the default
     */
    public Report fromFiles(List<String> arguments, boolean isDataStated, FileDrafter.Hints hints) {
        if (arguments.isEmpty()) {
            return write(Optional.empty(), Optional.empty(), true);
        }
        DataFolder data = DataFolder.of(arguments, options.data(), isDataStated, folder.globs());
        try (Spool spool = Spool.open();
                Warehouse scratch = scratch(data.path(), spool)) {
            FileDrafter drafter = new FileDrafter(scratch, data.path(), spool, hints);
            Consumer<Problem> report = problem -> problems.add(Advice.of(problem));
            DataFolder.noteOnUnknown(data.unknown()).ifPresent(notes::add);
            for (FileGroup files : FileGroup.of(data, spool, notes::add, report)) {
                for (Draft draft : drafter.drafts(files.glob(), report)) {
                    proposals.add(new Proposal(
                            draft,
                            files.labels(data.path()).stream()
                                    .map(label -> label + " " + draft.part())
                                    .toList()));
                }
            }
        }
        boolean dataHasAllFiles = data.hasAll(folder.globs());
        if (!dataHasAllFiles) {
            notes.add("The project's other files are not in " + data.path()
                    + ". To load all in one run, keep them in one folder.");
        }
        return write(Optional.empty(), Optional.of(data.path()), dataHasAllFiles);
    }

    /**
     * Drafts a database's tables.
     *
     * @param connection a name from {@code smelter.yaml}, a JDBC URL, or {@code NAME=URL}
     */
    public Report fromDatabase(String connection, List<String> patterns) {
        Optional<NewConnection> added = NewConnection.parse(connection, options.environment());
        if (added.isPresent() && folder.hasSettings()) {
            throw new Failure(
                    ErrorCode.INVALID_REQUEST,
                    "The project has a smelter.yaml, and init changes no file. Put this under 'connections' in it, and use --connection {}:\n  {}",
                    safe(added.get().name()),
                    safe(added.get().yaml()));
        }
        Settings.Connection source = added.map(NewConnection::connection).orElseGet(() -> declared(connection));
        try (Spool spool = Spool.open();
                Warehouse scratch = scratch(spool.folder(), spool);
                Session session = scratch.session();
                Inventory inventory = new Inventory(source, session)) {
            DatabaseDrafter drafter = new DatabaseDrafter(source.name(), inventory);
            for (Inventory.Entry table : drafter.chosen(patterns)) {
                try {
                    proposals.add(new Proposal(drafter.draft(table), List.of(table.name(), table.toString())));
                } catch (Failure e) {
                    problems.add(table + ": " + e.getMessage());
                    inventory.recover();
                }
            }
        }
        if (proposals.isEmpty() && problems.isEmpty()) {
            throw new Failure(
                    ErrorCode.NOT_FOUND,
                    "The connection '{}' shows no tables. Check its database, and the login's rights. Views are drafted only when they are named.",
                    safe(source.name()));
        }
        added.flatMap(NewConnection::setupNote).ifPresent(notes::add);
        return write(added, Optional.empty(), true);
    }

    /** Opens an in-memory warehouse, because {@code init} never opens the real one. */
    private Warehouse scratch(Path readable, Spool spool) {
        return Engines.inMemory(
                new Options(options.project(), readable, options.warehouse(), options.environment()).engine(spool));
    }

    private Settings.Connection declared(String name) {
        List<Settings.Connection> all = folder.connections();
        // The message does not quote the name, which may be a URL of another kind with a password in it.
        return all.stream()
                .filter(connection -> connection.name().equalsIgnoreCase(name))
                .findFirst()
                .orElseThrow(() -> new Failure(
                        ErrorCode.INVALID_SETTING,
                        "--connection is a JDBC URL, such as erp=jdbc:postgresql://host/database, or"
                                + " the name of a connection in the project's smelter.yaml.{}",
                        safe(Names.hint(
                                name,
                                all.stream().map(Settings.Connection::name).toList()))));
    }

    private Report write(Optional<NewConnection> connection, Optional<Path> data, boolean dataHasAllFiles) {
        List<Written> written = new ArrayList<>();
        List<Path> kept = new ArrayList<>();
        if (!proposals.isEmpty() || problems.isEmpty()) {
            folder.addSettings(connection);
        }
        List<TableName> names = names();
        for (int i = 0; i < names.size(); i++) {
            TableName name = names.get(i);
            Draft draft = proposals.get(i).draft();
            folder.definitionOf(name)
                    .ifPresentOrElse(
                            kept::add, () -> written.add(new Written(name, folder.add(name, draft), draft.cautions())));
        }
        return new Report(written, kept, problems, notes, data, dataHasAllFiles);
    }

    /** Names each table by its first label that no other table has, or else by its first label with a number added. */
    private List<TableName> names() {
        List<List<TableName>> choices = proposals.stream()
                .map(proposal -> proposal.labels().stream()
                        .map(folder::tableName)
                        .distinct()
                        .toList())
                .toList();
        Map<TableName, Long> uses = choices.stream()
                .flatMap(List::stream)
                .collect(Collectors.groupingBy(name -> name, Collectors.counting()));
        List<TableName> names = new ArrayList<>();
        for (List<TableName> own : choices) {
            Stream<TableName> numbered = Stream.iterate(1, n -> n + 1)
                    .map(n -> new TableName(own.get(0).schema(), own.get(0).table() + "_" + n))
                    .filter(name -> !uses.containsKey(name) && !names.contains(name));
            names.add(own.stream()
                    .filter(name -> uses.getOrDefault(name, 0L) == 1)
                    .findFirst()
                    .or(numbered::findFirst)
                    .orElseThrow());
        }
        return names;
    }
}
