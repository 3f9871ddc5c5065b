package io.smelter.project;

import io.smelter.sql.Engine;
import io.smelter.sql.SqlText;
import io.smelter.sql.TableName;
import io.smelter.sql.Token;
import java.math.BigDecimal;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.regex.PatternSyntaxException;
import java.util.stream.Stream;

/** Reads one table's definition. */
final class TableReader {
    private static final List<String> COMMON_KEYS =
            List.of("description", "target", "depends_on", "write", "checks", "retries");
    private static final List<String> ROW_KEYS =
            List.of("columns", "key", "latest_by", "where", "max_rejects", "max_shrink", "indexes", "columnstore");
    private static final Map<String, List<String>> KEYS_OF_MODE = Map.of(
            "replace", concat(ROW_KEYS, List.of("truncate")),
            "recreate", ROW_KEYS,
            "view", List.of(),
            "script", List.of("produces", "fail_on_message"));

    private final DefinitionFile file;
    private final Setting root;
    private final Engine engine;
    private final Problems problems;

    TableReader(DefinitionFile file, Setting root, Engine engine, Problems problems) {
        this.file = file;
        this.root = root;
        this.engine = engine;
        this.problems = problems;
    }

    Table read(TableName name) {
        Write write = write();
        refuseKeysOfOtherModes(write.mode());
        TableName target = root.get("target").tableName().orElse(name);
        if (target.schema().equalsIgnoreCase(Project.CONTROL_SCHEMA)) {
            root.get("target").problem("The schema etl holds Smelter's control tables. Choose another target.");
        }
        return new Table(
                name,
                target,
                file.place(),
                root.get("description").text().orElse(null),
                file.text(),
                file.isSql() ? model(write) : SourceReader.read(root),
                write,
                rules(),
                safeguards(),
                storage(),
                SettingsReader.references(root.get("depends_on")));
    }

    private Write write() {
        Setting write = root.get("write");
        String mode = write.oneOf("replace", "recreate", "view", "script").orElse("replace");
        if (!file.isSql() && (mode.equals("view") || mode.equals("script"))) {
            write.problem("'write: " + mode + "' is for SQL files. Use replace to bring data from outside.");
        }
        return switch (mode) {
            case "recreate" -> new Write.Recreate();
            case "view" -> new Write.View();
            case "script" -> script();
            default -> new Write.Replace(root.get("truncate").flag(true));
        };
    }

    private Write script() {
        for (String key : List.of("retries", "target")) {
            if (root.get(key).isPresent()) {
                root.get(key)
                        .problem(
                                "A script is never retried, and names its tables in 'produces'. Remove '" + key + "'.");
            }
        }
        if (root.get("checks").isPresent() && !root.get("produces").isPresent()) {
            root.get("checks").problem("Checks look at the first table in 'produces'. Add it.");
        }
        return new Write.Script(
                SettingsReader.references(root.get("produces")).stream()
                        .map(Table.Reference::name)
                        .toList(),
                root.get("fail_on_message").as(TableReader::regex).orElse(null));
    }

    private static Pattern regex(String text) {
        try {
            return Pattern.compile(text);
        } catch (PatternSyntaxException e) {
            throw new IllegalArgumentException("This is not a regular expression: " + e.getDescription() + ".", e);
        }
    }

    private void refuseKeysOfOtherModes(String mode) {
        Set<String> known = new TreeSet<>(concat(COMMON_KEYS, List.of("source")));
        KEYS_OF_MODE.values().forEach(known::addAll);
        root.allowing(known);
        for (Setting entry : root.entries()) {
            List<String> modes = KEYS_OF_MODE.entrySet().stream()
                    .filter(keys -> keys.getValue().contains(entry.key()))
                    .map(Map.Entry::getKey)
                    .sorted()
                    .toList();
            if (!modes.isEmpty() && !modes.contains(mode)) {
                entry.problem("'%s' does nothing with write: %s. Remove it, or use write: %s."
                        .formatted(entry.key(), mode, String.join(" or ", modes)));
            }
        }
    }

    private Source model(Write write) {
        if (root.get("source").isPresent()) {
            root.get("source").problem("A model's source is its SQL. Remove 'source', or make this a YAML file.");
        }
        if (file.hasStrayHeader()) {
            problems.add(file.place(), "The header must come first, open with /*--- and close with ---*/.");
        }
        SqlText whole = new SqlText(file.text(), engine);
        if (write instanceof Write.Script) {
            return new Source.Model(new UserSql(whole, file.place()));
        }
        UserSql query = new UserSql(whole.trimmed(), file.place());
        requireOneQuery(
                query, "A model is one select. For other statements use write: script, or routines/.", problems);
        return new Source.Model(query);
    }

    static void requireOneQuery(UserSql query, String message, Problems problems) {
        SqlText sql = query.text();
        List<Token> tokens = sql.tokens();
        if (!sql.is(0, "select", "with", "from", "values", "pivot", "unpivot", "(")) {
            problems.add(
                    query.place()
                            .lineOfText(tokens.isEmpty() ? 1 : tokens.get(0).line()),
                    message);
        }
        tokens.stream()
                .filter(token -> token.is(";"))
                .findFirst()
                .ifPresent(end -> problems.add(query.place().lineOfText(end.line()), message));
    }

    private Rules rules() {
        List<String> key = root.get("key").texts();
        Setting latestBy = root.get("latest_by");
        if (latestBy.isPresent() && key.isEmpty()) {
            latestBy.problem("'latest_by' picks among the rows of one key. Add key: [column].");
        }
        return new Rules(
                ColumnReader.read(root.get("columns")),
                key,
                latestBy.text().orElse(null),
                root.get("where").sql().orElse(null));
    }

    private Safeguards safeguards() {
        return new Safeguards(
                limit(root.get("max_rejects")).orElse(new Limit.Count(0)),
                limit(root.get("max_shrink")).orElse(new Limit.Percent(BigDecimal.valueOf(50))),
                CheckReader.read(root.get("checks"), problems),
                root.get("retries")
                        .matching("\\d{1,2}", "a number from 0 to 99")
                        .map(Integer::parseInt)
                        .orElse(Safeguards.DEFAULT_RETRIES));
    }

    private static Optional<Limit> limit(Setting setting) {
        return setting.matching("\\d{1,15}|(100|\\d{1,2}(\\.\\d+)?) ?%", "a number of rows, or a share such as 2%")
                .map(text -> text.endsWith("%")
                        ? new Limit.Percent(new BigDecimal(text.replace("%", "").strip()))
                        : new Limit.Count(Long.parseLong(text)));
    }

    private Storage storage() {
        return new Storage(
                root.get("indexes").items().stream()
                        .map(Setting::texts)
                        .filter(index -> !index.isEmpty())
                        .toList(),
                root.get("columnstore").flag(false));
    }

    private static List<String> concat(List<String> first, List<String> second) {
        return Stream.concat(first.stream(), second.stream()).toList();
    }
}
