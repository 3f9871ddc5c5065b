package io.smelter.project.read;

import io.smelter.project.Dimension;
import io.smelter.project.Distribution;
import io.smelter.project.Durations;
import io.smelter.project.Limit;
import io.smelter.project.Lookup;
import io.smelter.project.Problems;
import io.smelter.project.Rules;
import io.smelter.project.Safeguards;
import io.smelter.project.Scd;
import io.smelter.project.Settings;
import io.smelter.project.Source;
import io.smelter.project.Storage;
import io.smelter.project.Table;
import io.smelter.project.UserSql;
import io.smelter.project.Write;
import io.smelter.project.validate.TableValidator;
import io.smelter.project.yaml.Setting;
import io.smelter.sql.Engine;
import io.smelter.sql.SqlText;
import io.smelter.sql.TableName;
import java.math.BigDecimal;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Reads one table's definition. */
final class TableReader {

    private final DefinitionFile file;
    private final Setting root;
    private final Settings settings;
    private final Engine engine;
    private final Problems problems;

    TableReader(DefinitionFile file, Setting root, Settings settings, Engine engine, Problems problems) {
        this.file = file;
        this.root = root;
        this.settings = settings;
        this.engine = engine;
        this.problems = problems;
    }

    Table read(TableName name) {
        int problemsBefore = problems.count();
        Write write = WriteReader.read(root);
        Source source = file.isSql() ? model(write) : SourceReader.read(root, settings);
        Table table = new Table(
                name,
                root.get("target").tableName().orElse(name),
                root.get("renamed_from").tableName().orElse(null),
                file.place(),
                root.get("description").text().orElse(null),
                file.text(),
                source,
                ExtractReader.read(root.get("extract"), source, write),
                write,
                rules(source),
                dimension(source),
                root.get("lookups").entries().stream()
                        .flatMap(entry -> lookup(entry).stream())
                        .toList(),
                safeguards(),
                storage(),
                ConventionsReader.hooks(root),
                ConventionsReader.grants(root.get("grants")),
                SettingsReader.references(root.get("depends_on")),
                LogicReader.read(root, source, write));
        // An invalid value has been replaced by a default, which could cause false problems here.
        if (problems.count() == problemsBefore) {
            new TableValidator(table, root).report();
        }
        return table;
    }

    private Source model(Write write) {
        if (root.get("source").isPresent()) {
            root.get("source").problem("A model's source is its SQL. Remove 'source', or make this a YAML file.");
        }
        SqlText whole = new SqlText(file.text(), engine);
        if (write instanceof Write.Script) {
            return new Source.Model(new UserSql(whole, file.place()));
        }
        UserSql query = new UserSql(whole.trimmed(), file.place());
        query.whereNotOneQuery()
                .forEach(place -> problems.add(
                        place, "A model is one select. For other statements use write: script, or routines/."));
        return new Source.Model(query);
    }

    private Rules rules(Source source) {
        Map<String, UserSql> rejectWhen = new LinkedHashMap<>();
        root.get("reject_when")
                .entries()
                .forEach(
                        entry -> entry.required("amount < 0").sql().ifPresent(sql -> rejectWhen.put(entry.key(), sql)));
        return new Rules(
                ColumnReader.read(root.get("columns")),
                root.get("retired").texts(),
                source instanceof Source.Calendar
                        ? List.of(Source.Calendar.DATE)
                        : root.get("key").texts(),
                root.get("latest_by").text().orElse(null),
                root.get("where").sql().orElse(null),
                rejectWhen);
    }

    private Dimension dimension(Source source) {
        return new Dimension(
                source instanceof Source.Calendar
                        ? Source.Calendar.DATE_KEY
                        : root.get("surrogate_key").text().orElse(null),
                ColumnReader.scd(root.get("scd")).orElse(Scd.OVERWRITTEN),
                root.get("changed_at").text().orElse(null),
                root.get("late_changes").oneOf("skip").isPresent(),
                WriteReader.word(root.get("compare"), Dimension.Compare.UNSTATED, "exact", "loose"),
                ConventionsReader.validity(root.get("system_columns")),
                ConventionsReader.members(root.get("members")));
    }

    private static Optional<Lookup> lookup(Setting entry) {
        entry.allowing("table", "match", "as_of", "corrupt_when", "scd");
        Map<String, String> match = match(entry);
        Setting table = entry.get("table").required("gold.dim_customers");
        return table.tableName()
                .map(name -> new Lookup(
                        entry.key(),
                        new Table.Reference(name, table.place()),
                        match,
                        entry.get("as_of").text().orElse(null),
                        entry.get("corrupt_when").sql().orElse(null),
                        ColumnReader.scd(entry.get("scd")).orElse(null)));
    }

    /** Reads {@code match}: this table's column for each of another's. */
    static Map<String, String> match(Setting parent) {
        Setting pairs = parent.get("match").required("{its_column: this_column}");
        if (pairs.isMap() && pairs.entries().isEmpty()) {
            pairs.problem("'match' needs at least one pair of columns.");
        }
        Map<String, String> match = new LinkedHashMap<>();
        pairs.entries()
                .forEach(
                        pair -> pair.required("this_column").text().ifPresent(column -> match.put(pair.key(), column)));
        return match;
    }

    private Safeguards safeguards() {
        return new Safeguards(
                limit(root.get("max_rejects")).orElse(new Limit.Count(0)),
                limit(root.get("max_shrink")).orElse(new Limit.Percent(BigDecimal.valueOf(50))),
                CheckReader.read(root.get("checks"), problems),
                root.get("retries")
                        .matching("\\d{1,2}", "a number from 0 to 99")
                        .map(Integer::parseInt)
                        .orElse(Safeguards.DEFAULT_RETRIES),
                root.get("timeout").as(Durations::positive).orElse(null));
    }

    private static Optional<Limit> limit(Setting setting) {
        return setting.matching("\\d{1,15}|(100|\\d{1,2}(\\.\\d+)?) ?%", "a number of rows, or a share such as 2%")
                .map(text -> text.endsWith("%")
                        ? new Limit.Percent(new BigDecimal(text.replace("%", "").strip()))
                        : new Limit.Count(Long.parseLong(text)));
    }

    private Storage storage() {
        return new Storage(
                root.get("indexes").values().stream()
                        .map(Setting::texts)
                        .filter(index -> !index.isEmpty())
                        .toList(),
                root.get("columnstore").flag(false),
                root.get("distribute_by")
                        .text()
                        .map(name -> name.equalsIgnoreCase("all") ? Distribution.COPIED : Distribution.by(name))
                        .orElse(Distribution.LOCAL));
    }
}
