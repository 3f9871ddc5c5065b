package io.smelter.project.graph;

import io.smelter.project.Problems;
import io.smelter.project.Routine;
import io.smelter.project.Table;
import io.smelter.project.Write;
import io.smelter.sql.Engine;
import io.smelter.sql.Mention;
import io.smelter.sql.Names;
import io.smelter.sql.SqlText;
import io.smelter.sql.TableName;
import io.smelter.sql.rewrite.TableRenaming;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Resolves the names in SQL to a project's tables and routines. */
public final class TableResolver {
    /** What may follow {@code from} and yet reads no table. */
    private static final List<String> SELF_CONTAINED =
            List.of("range", "generate_series", "unnest", "openjson", "string_split", "json_each", "lateral", "values");

    private final Map<TableName, Table> byName = new LinkedHashMap<>();
    private final Map<TableName, List<Table>> byOutput = new HashMap<>();
    private final Map<TableName, SqlText> routineBodies = new HashMap<>();
    private final @Nullable String database;

    public TableResolver(List<Table> tables, List<Routine> routines, @Nullable String database, Problems problems) {
        this.database = database;
        tables.forEach(table -> byName.put(table.name(), table));
        for (Table table : tables) {
            for (TableName output : table.outputs()) {
                List<Table> writers = byOutput.computeIfAbsent(output, name -> new ArrayList<>());
                Table other = writers.isEmpty() ? byName.getOrDefault(output, table) : writers.get(0);
                if (!other.name().equals(table.name()) && !(isScript(table) && isScript(other))) {
                    problems.add(
                            table.place(), output + " belongs to " + other.place() + ". Give each its own target.");
                }
                writers.add(table);
            }
        }
        routines.stream()
                .flatMap(routine -> routine.sql().text().batches().stream())
                .flatMap(batch -> batch.statements().stream())
                .map(SqlText.Batch::sql)
                .forEach(body ->
                        body.creates("view", "function", "macro").forEach(name -> routineBodies.put(name, body)));
    }

    private static boolean isScript(Table table) {
        return table.write() instanceof Write.Script;
    }

    /** Finds the table of this name, or else the one that has it as its target. */
    public Optional<Table> find(TableName name) {
        return writersOf(name).stream().findFirst();
    }

    List<Table> writersOf(TableName name) {
        return byName.containsKey(name) ? List.of(byName.get(name)) : byOutput.getOrDefault(name, List.of());
    }

    /** Finds the statement in {@code routines/} that creates the view or function of this name. */
    Optional<SqlText> routine(TableName name) {
        return Optional.ofNullable(routineBodies.get(name));
    }

    /** Says whether a name with this part before its schema, or with none, is in the warehouse. */
    boolean isThisDatabase(@Nullable String part) {
        return part == null || part.equalsIgnoreCase(database);
    }

    public String unknown(String name) {
        return "Unknown table '" + name + "'."
                + Names.hint(
                        name, byName.keySet().stream().map(TableName::toString).toList());
    }

    /** Lists the names in this SQL and in the views and functions of {@code routines/} that it uses. */
    List<Mention> reach(SqlText sql) {
        List<Mention> reached = new ArrayList<>(local(sql));
        Set<TableName> followed = new HashSet<>();
        for (int i = 0; i < reached.size(); i++) {
            SqlText body = routineBodies.get(reached.get(i).name());
            if (body != null && followed.add(reached.get(i).name())) {
                reached.addAll(local(body));
            }
        }
        return reached;
    }

    /** Lists the project's tables that this SQL reads. */
    public List<Table> tablesIn(SqlText sql) {
        return reach(sql).stream()
                .flatMap(mention -> writersOf(mention.name()).stream())
                .distinct()
                .toList();
    }

    /** Says whether this SQL may read rows that the project does not load. If in doubt, it says yes. */
    public boolean readsBeyondProject(SqlText sql) {
        return Stream.concat(Stream.of(sql), routinesIn(sql).stream())
                .flatMap(text -> text.mentions().stream())
                .filter(Mention::isRowSource)
                .anyMatch(mention -> !isLocal(mention)
                        || (writersOf(mention.name()).isEmpty()
                                && !routineBodies.containsKey(mention.name())
                                && !Names.contains(
                                        SELF_CONTAINED, mention.name().table())));
    }

    /** Says whether all that this SQL reads is stored rows, with no view's or function's SQL in between. */
    public boolean readsOnlyStoredRows(SqlText sql) {
        return !readsBeyondProject(sql)
                && routinesIn(sql).isEmpty()
                && tablesIn(sql).stream().noneMatch(table -> table.write() instanceof Write.View || isScript(table));
    }

    /** Lists the views and functions of {@code routines/} that this SQL uses. */
    public List<SqlText> routinesIn(SqlText sql) {
        return reach(sql).stream()
                .flatMap(mention -> Stream.ofNullable(routineBodies.get(mention.name())))
                .distinct()
                .toList();
    }

    /** Rewrites the SQL so that it names each table by its target. */
    public SqlText withTargets(SqlText sql, Function<TableName, String> quoting) {
        return TableRenaming.apply(
                sql,
                mention -> (isThisDatabase(mention.database()) ? find(mention.name()) : Optional.<Table>empty())
                        .filter(table -> !table.target().equals(table.name()) || isFolded(mention.name(), sql.engine()))
                        .filter(table -> mention.name().equals(table.name())
                                || mention.name().equals(table.target()))
                        .map(table -> new TableRenaming.Renamed(table.name(), table.target())),
                quoting);
    }

    /** Says whether this is the name of one of the project's tables, or of a view or function in {@code routines/}. */
    public boolean defines(@Nullable String databasePart, TableName name) {
        return isThisDatabase(databasePart) && (find(name).isPresent() || routineBodies.containsKey(name));
    }

    private List<Mention> local(SqlText sql) {
        return sql.mentions().stream()
                .filter(this::isLocal)
                .map(this::withoutColumn)
                .toList();
    }

    private boolean isLocal(Mention mention) {
        String first = mention.database();
        return first == null
                || first.equalsIgnoreCase(database)
                || !writersOf(new TableName(first, mention.name().schema())).isEmpty();
    }

    /** Drops the column from a name such as {@code silver.orders.amount}, which also has three parts. */
    private Mention withoutColumn(Mention mention) {
        String first = mention.database();
        return first == null || first.equalsIgnoreCase(database)
                ? mention
                : new Mention(
                        null,
                        new TableName(first, mention.name().schema()),
                        mention.start(),
                        mention.end(),
                        mention.line(),
                        false);
    }

    /** Says whether the engine stores a name in another letter case, so that SQL which quotes it would not find the table. */
    private static boolean isFolded(TableName name, Engine engine) {
        return !engine.identifier(name.schema()).equals(name.schema())
                || !engine.identifier(name.table()).equals(name.table());
    }
}
