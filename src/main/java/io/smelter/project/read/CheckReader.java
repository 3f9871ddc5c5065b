package io.smelter.project.read;

import io.smelter.project.Check;
import io.smelter.project.Durations;
import io.smelter.project.Problems;
import io.smelter.project.yaml.Setting;
import java.math.BigDecimal;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;

/** Reads {@code checks:}. */
final class CheckReader {
    private record Kind(String key, Function<Setting, Optional<Check.Rule>> reader) {}

    private static final List<Kind> KINDS = List.of(
            new Kind("expect", condition -> condition.sql().map(Check.Expect::new)),
            new Kind("unique", columns -> Optional.of(unique(columns))),
            new Kind("references", CheckReader::references),
            new Kind("rows", range -> Optional.of(rowCount(range))),
            new Kind("fresh", CheckReader::fresh),
            new Kind("outliers", CheckReader::outliers),
            new Kind("query", CheckReader::noRows));
    private static final List<String> KEYS = KINDS.stream().map(Kind::key).toList();

    private CheckReader() {}

    static List<Check> read(Setting checks, Problems problems) {
        return checks.items().stream()
                .flatMap(item -> check(item, problems).stream())
                .toList();
    }

    private static Optional<Check> check(Setting item, Problems problems) {
        int before = problems.count();
        item.allowing(Stream.concat(KEYS.stream(), Stream.of("severity")).toList());
        List<Kind> stated =
                KINDS.stream().filter(kind -> item.get(kind.key()).isPresent()).toList();
        if (stated.size() != 1) {
            if (problems.count() == before) {
                item.problem("Each check is a list item with one of: " + String.join(", ", KEYS) + ".");
            }
            return Optional.empty();
        }
        Check.Severity severity =
                item.get("severity").oneOf("error", "warn").orElse("error").equals("warn")
                        ? Check.Severity.WARN
                        : Check.Severity.ERROR;
        Kind kind = stated.get(0);
        return kind.reader().apply(item.get(kind.key())).map(rule -> new Check(rule, severity, item.place()));
    }

    private static Optional<Check.Rule> fresh(Setting check) {
        return column(check, "within")
                .flatMap(column -> check.get("within")
                        .required("24h")
                        .as(Durations::parse)
                        .map(within -> new Check.Fresh(column, within)));
    }

    private static Optional<Check.Rule> outliers(Setting check) {
        return column(check, "sigmas")
                .map(column -> new Check.Outliers(
                        column,
                        new BigDecimal(check.get("sigmas")
                                .matching("[1-9]\\d{0,5}(\\.\\d+)?|0\\.\\d+", "a number above 0")
                                .orElse("3"))));
    }

    private static Optional<Check.Rule> noRows(Setting check) {
        return check.sql().map(query -> {
            query.whereNotOneQuery()
                    .forEach(place -> check.problem(place, "A query check is one select of the offending rows."));
            return new Check.NoRows(query);
        });
    }

    private static Optional<String> column(Setting check, String otherKey) {
        return check.allowing("column", otherKey)
                .get("column")
                .required("amount")
                .text();
    }

    private static Optional<Check.Rule> references(Setting check) {
        Map<String, String> match = TableReader.match(check.allowing("table", "match"));
        Setting table = check.get("table").required("silver.customers");
        return table.tableName().map(name -> new Check.References(table.asSelectFrom(name), match));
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
