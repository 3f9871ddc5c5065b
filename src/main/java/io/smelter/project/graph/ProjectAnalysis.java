package io.smelter.project.graph;

import io.smelter.project.Check;
import io.smelter.project.ColumnRule;
import io.smelter.project.Extract;
import io.smelter.project.Source;
import io.smelter.project.StampColumns;
import io.smelter.project.Table;
import io.smelter.project.UserSql;
import io.smelter.project.Write;
import io.smelter.sql.Engine;
import io.smelter.sql.Names;
import io.smelter.sql.SqlText;
import io.smelter.sql.TableName;
import io.smelter.sql.analysis.Definitions;
import io.smelter.sql.analysis.Derivation;
import io.smelter.sql.analysis.Findings;
import io.smelter.sql.analysis.RowSet;
import io.smelter.sql.analysis.SourceColumn;
import io.smelter.sql.analysis.SqlAnalyzer;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Answers what can be proved about the SQL of a project's tables, through the views and routines that it uses. A
 * table's SQL is parsed when it is first asked about, so ask only where the answer matters. It is safe for many
 * threads.
 */
public final class ProjectAnalysis {
    /** Gives the names of a table's columns in their order, or nothing if they are not known. */
    @FunctionalInterface
    public interface ColumnNames {
        ColumnNames UNKNOWN = table -> Optional.empty();

        Optional<List<String>> of(Table table);
    }

    /**
     * Where a column of a query's result comes from.
     *
     * @param sources the columns of the project's tables that its value is computed from; absent if that is unknown
     */
    public record ColumnLineage(String column, Optional<Set<SourceColumn>> sources) {}

    /**
     * The analysis of a table's query together with its header's conditions.
     *
     * @param rows the columns as the header knows them, so under the names that its column rules give them
     * @param conditions what {@code where}, {@code deleted_when} and {@code reject_when} read
     */
    public record TableAnalysis(Findings findings, RowSet rows, Derivation conditions) {}

    /** A table's analysis that takes in the query of its source database, if it has one, with the findings of each part. */
    private record SourceAnalysis(TableAnalysis table, List<Findings> findings) {}

    private final TableResolver resolver;
    private final Engine engine;
    private final SqlAnalyzer.Cache cache = new SqlAnalyzer.Cache();
    private final Map<TableName, TableAnalysis> tables = new ConcurrentHashMap<>();
    private final Map<TableName, SourceAnalysis> sources = new ConcurrentHashMap<>();
    private final Map<TableName, Set<String>> pickingParams = new ConcurrentHashMap<>();
    private final Map<Check, Findings> checks = new ConcurrentHashMap<>();

    public ProjectAnalysis(TableResolver resolver, Engine engine) {
        this.resolver = resolver;
        this.engine = engine;
    }

    /**
     * Analyses the SQL that decides a table's rows in the warehouse: its model, if it has one, and its header's
     * conditions.
     */
    public TableAnalysis of(Table table) {
        return tables.computeIfAbsent(table.name(), name -> {
            SqlAnalyzer analyzer = analyzer(ColumnNames.UNKNOWN);
            RowSet source = table.source() instanceof Source.Model model
                    ? analyzer.query(model.sql().text())
                    : RowSet.UNKNOWN;
            return withHeader(table, source, analyzer);
        });
    }

    private static TableAnalysis withHeader(Table table, RowSet source, SqlAnalyzer analyzer) {
        RowSet rows = source.withRenamed(table.rules().columns().stream()
                .collect(Collectors.toMap(ColumnRule::name, ColumnRule::from, (first, second) -> first)));
        List<Derivation> conditions = new ArrayList<>();
        for (UserSql condition : table.conditions()) {
            Derivation value = analyzer.expression(condition.text(), rows);
            if (table.lookups().stream().noneMatch(lookup -> condition.equals(lookup.corruptWhen()))) {
                conditions.add(value);
            }
        }
        return new TableAnalysis(analyzer.findings(), rows, Derivation.from(conditions));
    }

    /** Says whether a check that has passed may fail later, though no table of the project has changed. */
    public boolean canFailByItself(Check check) {
        return check.rule() instanceof Check.Fresh
                || (check.rule().userSql().isPresent()
                        && checks.computeIfAbsent(check, this::analyse)
                                .dependsOnMoreThanInputs()
                                .isPresent());
    }

    private Findings analyse(Check check) {
        SqlAnalyzer analyzer = analyzer(ColumnNames.UNKNOWN);
        SqlText sql = check.rule().userSql().orElseThrow().text();
        if (check.rule() instanceof Check.Expect) {
            analyzer.expression(sql, RowSet.UNKNOWN);
        } else {
            analyzer.query(sql);
        }
        return analyzer.findings();
    }

    /**
     * Gives the params of the table and of the views that it reads, in lower case, that affect which rows it gets:
     * through a filter, join, grouping or limit, its key, cursor or {@code latest_by}, a condition of its header, or
     * its URL. The others only compute a value, or serve a check. Where the SQL is unknown, all of them pick rows.
     */
    public Set<String> paramsThatPickRows(Table table) {
        return pickingParams.computeIfAbsent(table.name(), name -> {
            Set<String> all = Stream.concat(
                            Stream.of(table),
                            readBy(table).stream().filter(input -> input.write() instanceof Write.View))
                    .flatMap(each -> each.params().stream())
                    .map(Names::fold)
                    .collect(Collectors.toSet());
            if (table.source() instanceof Source.Database) {
                all.remove(Source.Database.WATERMARK);
            }
            if (!all.isEmpty()) {
                findPickingParams(table).ifPresent(all::retainAll);
            }
            return Collections.unmodifiableSet(all);
        });
    }

    /** Gives the tables and views that the table's query and conditions read, also through those views. */
    public List<Table> readBy(Table table) {
        Stream<UserSql> query = table.source() instanceof Source.Model model ? Stream.of(model.sql()) : Stream.empty();
        return Stream.concat(query, table.conditions().stream())
                .flatMap(sql -> resolver.tablesIn(sql.text()).stream())
                .filter(input -> !input.name().equals(table.name()))
                .flatMap(input -> Stream.concat(
                        Stream.of(input),
                        input.write() instanceof Write.View ? readBy(input).stream() : Stream.empty()))
                .distinct()
                .toList();
    }

    /**
     * Says whether a column's value is known to depend on when its row was read: the clock computes it, or a param that picks no
     * rows.
     */
    public boolean dependsOnTimeOfReading(Table table, String column) {
        if (!(table.source() instanceof Source.Model || table.source() instanceof Source.Database)) {
            return false;
        }
        Derivation value = withSource(table).table().rows().column(column);
        return value.isVolatile() || !paramsThatPickRows(table).containsAll(value.params());
    }

    private SourceAnalysis withSource(Table table) {
        return sources.computeIfAbsent(table.name(), name -> {
            if (table.source() instanceof Source.Database database && database.isQuery()) {
                SqlAnalyzer remote = new SqlAnalyzer(database.connection().engine(), Definitions.NONE, cache);
                TableAnalysis analysis =
                        withHeader(table, remote.query(database.sql().text()), analyzer(ColumnNames.UNKNOWN));
                return new SourceAnalysis(analysis, List.of(remote.findings(), analysis.findings()));
            }
            return new SourceAnalysis(of(table), List.of(of(table).findings()));
        });
    }

    private Optional<Set<String>> findPickingParams(Table table) {
        TableAnalysis analysis = withSource(table).table();
        List<Findings> findings = withSource(table).findings();
        if (findings.stream().anyMatch(each -> each.unknown().isPresent())) {
            return Optional.empty();
        }
        Stream<String> columns = Stream.concat(
                table.rules().key().stream(),
                Stream.of(
                                table.rules().latestBy(),
                                table.extract() instanceof Extract.Cursor cursor ? cursor.column() : null)
                        .filter(Objects::nonNull));
        Stream<String> inSql = Stream.of(
                        findings.stream().map(Findings::rowFilters),
                        Stream.of(analysis.conditions()),
                        columns.map(analysis.rows()::column))
                .flatMap(Function.identity())
                .flatMap(value -> value.params().stream());
        Stream<String> inUrl = table.source() instanceof Source.Url url ? url.params().stream() : Stream.empty();
        return Optional.of(Stream.concat(inSql, inUrl).map(Names::fold).collect(Collectors.toSet()));
    }

    /**
     * Gives the lineage of each column of a model's query, in their order, down to tables that store rows. The stamps
     * are left out, since they are not stored. There is none for a table that is no model, or whose columns cannot be
     * listed.
     */
    public Optional<List<ColumnLineage>> lineage(Table table, ColumnNames columns) {
        if (!(table.source() instanceof Source.Model model) || table.write() instanceof Write.Script) {
            return Optional.empty();
        }
        RowSet rows = analyzer(columns).query(model.sql().text());
        if (rows.others() != null) {
            return Optional.empty();
        }
        return Optional.of(rows.columns().stream()
                .filter(column -> table.write() instanceof Write.View || !StampColumns.include(column.name()))
                .map(column -> new ColumnLineage(
                        column.name(),
                        Optional.of(column.value()).filter(Derivation::isExact).map(Derivation::columns)))
                .toList());
    }

    private SqlAnalyzer analyzer(ColumnNames columns) {
        return new SqlAnalyzer(
                engine,
                (database, name) -> resolver.isThisDatabase(database)
                        ? resolver.find(name)
                                .map(table -> definition(table, columns))
                                .or(() -> resolver.routine(name).map(Definitions.Created::new))
                        : Optional.empty(),
                cache);
    }

    private static Definitions.Definition definition(Table table, ColumnNames columns) {
        if (table.write() instanceof Write.View && table.source() instanceof Source.Model model) {
            return new Definitions.ModelView(table.name(), model.sql().text());
        }
        return new Definitions.Stored(table.name(), columns.of(table), StampColumns.ALL);
    }
}
