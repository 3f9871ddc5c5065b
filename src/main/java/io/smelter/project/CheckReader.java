package io.smelter.project;

import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Reads {@code checks:}. */
final class CheckReader {
    private static final List<String> KINDS = List.of("expect", "unique", "rows", "query");

    private CheckReader() {}

    static List<Check> read(Setting checks, Problems problems) {
        return checks.items().stream()
                .flatMap(item -> check(item, problems).stream())
                .toList();
    }

    private static Optional<Check> check(Setting item, Problems problems) {
        int before = problems.count();
        item.allowing(Stream.concat(KINDS.stream(), Stream.of("severity")).toList());
        List<Setting> stated =
                KINDS.stream().map(item::get).filter(Setting::isPresent).toList();
        if (stated.size() != 1) {
            if (problems.count() == before) {
                item.problem("Each check is a list item with one of: " + String.join(", ", KINDS) + ".");
            }
            return Optional.empty();
        }
        Check.Severity severity =
                item.get("severity").oneOf("error", "warn").orElse("error").equals("warn")
                        ? Check.Severity.WARN
                        : Check.Severity.ERROR;
        return rule(stated.get(0), problems).map(rule -> new Check(rule, severity, item.place()));
    }

    private static Optional<Check.Rule> rule(Setting setting, Problems problems) {
        return switch (setting.key()) {
            case "expect" -> setting.sql().map(Check.Expect::new);
            case "unique" -> Optional.of(unique(setting));
            case "rows" -> Optional.of(rowCount(setting));
            default ->
                setting.sql().map(query -> {
                    TableReader.requireOneQuery(query, "A query check is one select of the offending rows.", problems);
                    return new Check.NoRows(query);
                });
        };
    }

    private static Check.Rule unique(Setting columns) {
        if (columns.items().isEmpty()) {
            columns.problem("'unique' needs at least one column.");
        }
        return new Check.Unique(columns.texts());
    }

    private static Check.Rule rowCount(Setting rows) {
        rows.allowing("min", "max");
        long min = rows.get("min").count().orElse(0L);
        Long max = rows.get("max").count().orElse(null);
        if (max != null && max < min) {
            rows.problem("No table can have at least " + min + " and at most " + max + " rows. Change one.");
        }
        return new Check.RowCount(min, max);
    }
}
