package io.smelter.project.read;

import static io.smelter.sql.Names.fold;

import io.smelter.project.Extract;
import io.smelter.project.Problems;
import io.smelter.project.ProjectEnvironment;
import io.smelter.project.ProjectFiles;
import io.smelter.project.Routine;
import io.smelter.project.Settings;
import io.smelter.project.Source;
import io.smelter.project.Table;
import io.smelter.project.UserSql;
import io.smelter.project.Write;
import io.smelter.project.graph.Graph;
import io.smelter.project.graph.Project;
import io.smelter.project.graph.ProjectAnalysis;
import io.smelter.project.graph.TableResolver;
import io.smelter.project.validate.ReferenceValidator;
import io.smelter.project.validate.RenameValidator;
import io.smelter.project.yaml.Setting;
import io.smelter.sql.Engine;
import io.smelter.sql.Names;
import io.smelter.sql.SqlText;
import io.smelter.sql.TableName;
import io.smelter.sql.Token;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Turns a project's files into validated definitions. It reads the settings, each layer's tables and the routines,
 * links the tables into a graph, and checks the references between them. Problems are collected, and thrown together.
 */
public final class ProjectReader {
    private final ProjectFiles files;
    private final ProjectEnvironment projectEnvironment;
    private final Problems problems = new Problems();

    private ProjectReader(ProjectFiles files, ProjectEnvironment projectEnvironment) {
        this.files = files;
        this.projectEnvironment = projectEnvironment;
    }

    /**
     * Validates the files.
     *
     * @throws ProjectException with every problem found
     */
    public static Project parse(ProjectFiles files, ProjectEnvironment projectEnvironment) {
        return new ProjectReader(files, projectEnvironment).read();
    }

    private Project read() {
        Settings settings = SettingsReader.read(Setting.parse(
                ProjectFiles.SETTINGS,
                files.texts().getOrDefault(ProjectFiles.SETTINGS, ""),
                projectEnvironment,
                problems));
        List<Table> tables = new ArrayList<>();
        for (String layer : settings.layers()) {
            variantsByName(layer)
                    .forEach(variants -> table(layer, variants, settings).ifPresent(tables::add));
        }
        List<Routine> routines = routines();
        tables.forEach(table -> requireDeclaredParams(table, settings));
        TableResolver resolver = new TableResolver(tables, routines, projectEnvironment.database(), problems);
        Graph graph = Graph.of(tables, settings.groups(), resolver, problems);
        tables.forEach(new ReferenceValidator(resolver, graph, problems)::report);
        RenameValidator.report(tables, resolver, problems);
        problems.throwIfAny();
        return new Project(
                files, settings, routines, resolver, graph, new ProjectAnalysis(resolver, projectEnvironment.engine()));
    }

    private Collection<List<DefinitionFile>> variantsByName(String folder) {
        return files.texts().entrySet().stream()
                .filter(file -> fold(file.getKey()).startsWith(fold(folder) + "/"))
                .map(file -> DefinitionFile.of(file.getKey(), file.getValue()))
                .collect(Collectors.groupingBy(file -> fold(file.name()), TreeMap::new, Collectors.toList()))
                .values();
    }

    private Optional<Table> table(String layer, List<DefinitionFile> variants, Settings settings) {
        Optional<DefinitionFile> general = only(variants, null);
        Optional<DefinitionFile> chosen =
                only(variants, projectEnvironment.engine()).or(() -> general);
        if (chosen.isEmpty()) {
            problems.add(
                    variants.get(0).place(),
                    "This table has no definition for %1$s. Add %2$s.sql or %2$s.%1$s.sql."
                            .formatted(
                                    projectEnvironment.engine().id(),
                                    variants.get(0).name()));
            return Optional.empty();
        }
        DefinitionFile file = chosen.get();
        if (file.name().contains(".")) {
            problems.add(
                    file.place(), "A table's name cannot have a dot. Variants end in .duckdb.sql or .sqlserver.sql.");
            return Optional.empty();
        }
        Variants all = new Variants(variants, projectEnvironment, problems);
        all.report();
        DefinitionFile header = all.headerOf(file);
        int before = problems.count();
        Setting root = Setting.parse(header.path(), header.yaml().orElse(""), projectEnvironment, problems);
        // After a YAML syntax error, the problems that follow from it are not reported.
        Problems further = problems.count() == before ? problems : new Problems();
        Setting readable =
                problems.count() == before ? root : Setting.parse(header.path(), "", projectEnvironment, further);
        return Optional.of(new TableReader(file, readable, settings, projectEnvironment.engine(), further)
                .read(new TableName(layer, file.name())));
    }

    private Optional<DefinitionFile> only(List<DefinitionFile> variants, @Nullable Engine engine) {
        List<DefinitionFile> matching =
                variants.stream().filter(file -> file.engine() == engine).toList();
        if (matching.size() > 1) {
            problems.add(
                    matching.get(1).place(),
                    matching.get(0).path()
                            + " has the same name. Rename one; a model's keys go in its /*--- ---*/ header.");
        }
        return matching.stream().findFirst();
    }

    private List<Routine> routines() {
        List<Routine> routines = new ArrayList<>();
        for (List<DefinitionFile> variants : variantsByName(ProjectFiles.ROUTINES)) {
            only(variants, projectEnvironment.engine())
                    .or(() -> only(variants, null))
                    .ifPresent(file -> {
                        if (file.isSql()) {
                            routines.add(new Routine(
                                    new UserSql(new SqlText(file.text(), projectEnvironment.engine()), file.place())));
                        } else {
                            problems.add(file.place(), "routines/ holds SQL files. Move this one to a layer.");
                        }
                    });
        }
        return List.copyOf(routines);
    }

    /**
     * Reports undeclared params, because DuckDB would read a misspelt {@code @name} as the absolute value of a column.
     * A script, and a hook in T-SQL, have their own variables.
     */
    private void requireDeclaredParams(Table table, Settings settings) {
        if (table.write() instanceof Write.Script) {
            return;
        }
        for (UserSql sql : table.allSql()) {
            boolean isHook = table.hooks().all().contains(sql);
            if (isHook && sql.text().engine() == Engine.SQLSERVER) {
                continue;
            }
            for (Token param : sql.text().params()) {
                boolean remote = !isHook && !table.warehouseSql().contains(sql);
                if (remote && param.text().equalsIgnoreCase(Source.Database.WATERMARK)) {
                    if (!(table.extract() instanceof Extract.Cursor)) {
                        problems.add(
                                sql.place().lineOfText(param.line()),
                                "@watermark needs a cursor. Add extract: {cursor: column}.");
                    }
                } else if (settings.param(param.text()).isEmpty()
                        && (!remote || sql.text().isQuery())) {
                    problems.add(
                            sql.place().lineOfText(param.line()),
                            "Unknown param @" + param.text() + ". Declare it under 'params' in smelter.yaml."
                                    + Names.hint(param.text(), settings.paramNames()));
                }
            }
        }
    }
}
