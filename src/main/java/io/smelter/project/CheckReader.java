package io.smelter.project;

import java.math.BigDecimal;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** Reads {@code checks:}. */
final class CheckReader {
    private static final List<String> KINDS =
            List.of("expect", "unique", "references", "rows", "fresh", "outliers", "query");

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
            case "references" -> references(setting.allowing("table", "match"));
            case "fresh" ->
                column(setting, "within")
                        .flatMap(column -> setting.get("within")
                                .required("24h")
                                .as(Durations::parse)
                                .map(within -> new Check.Fresh(column, within)));
            case "outliers" ->
                column(setting, "sigmas")
                        .map(column -> new Check.Outliers(
                                column,
                                new BigDecimal(setting.get("sigmas")
                                        .matching("[1-9]\\d{0,5}(\\.\\d+)?|0\\.\\d+", "a number above 0")
                                        .orElse("3"))));
            case "rows" -> Optional.of(rowCount(setting));
            default ->
                setting.sql().map(query -> {
                    TableReader.requireOneQuery(query, "A query check is one select of the offending rows.", problems);
                    return new Check.NoRows(query);
                });
        };
    }

    private static Optional<String> column(Setting check, String otherKey) {
        return check.allowing("column", otherKey)
                .get("column")
                .required("amount")
                .text();
    }

    private static Optional<Check.Rule> references(Setting check) {
        Map<String, String> match = TableReader.match(check);
        Setting table = check.get("table").required("silver.customers");
        return table.tableName()
                .map(name -> new Check.References(table.asSql("select * from " + name.quoted()), match));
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
