package io.smelter.soak;

import static java.util.stream.Collectors.joining;

import io.smelter.testing.Sandbox;
import java.time.LocalDate;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;

/** A project with a table for each way of writing, and its sources as they are on any day. */
final class EveryWriteMode {
    static final String PUSHED = "bronze.pushed";
    static final String SCRIPT = "gold.script";

    /** What to compare of each table: all but the stamps of its loads. */
    static final Map<String, String> COLUMNS = Map.ofEntries(
            Map.entry("bronze.replaced", "id, city, amount, changed"),
            Map.entry("bronze.recreated", "id, city, amount, changed"),
            Map.entry("bronze.appended", "id, city, amount, changed"),
            Map.entry(PUSHED, "id, city, amount, changed"),
            Map.entry("silver.merged", "id, city, amount, _is_deleted"),
            Map.entry("silver.incremental", "id, city, amount, changed"),
            Map.entry("silver.new_keys", "id, city"),
            Map.entry("silver.windowed", "id, amount, changed"),
            Map.entry("gold.dim", "member_key, id, city, _valid_from, _valid_to, _is_current"),
            Map.entry("gold.fact", "id, amount, member_key"),
            Map.entry("gold.total", "n, amount"));

    private static final int ROWS = 300;
    private static final String PATIENT = "retries: 99\n";
    private static final String TYPES = PATIENT
            + "max_rejects: 1\ncolumns: {id: int, city: text(20), amount: 'decimal(9,2)', changed: timestamp}\n";

    private EveryWriteMode() {}

    static Sandbox in(Sandbox sandbox) {
        return sandbox.project(
                        "smelter.yaml", "params: {day: {type: int, default: 0}}\ngroups: {star: [gold.dim, gold.fact]}")
                .project("routines/log.sql", "create table gold.script_log (n int)")
                .project("bronze/replaced.yaml", TYPES + "source: {file: all.csv}")
                .project("bronze/recreated.yaml", TYPES + "source: {file: all.csv}\nwrite: recreate")
                .project("bronze/appended.yaml", TYPES + "source: {file: 'days/*.csv'}\nwrite: append")
                .project("bronze/pushed.yaml", TYPES + "source: push\nwrite: append")
                .project(
                        "silver/merged.sql",
                        model(
                                "write: merge\nkey: [id]\nmissing: delete\ndeletes: flag",
                                "id, city, amount from bronze.replaced"))
                .project(
                        "silver/incremental.sql",
                        model(
                                "write: merge\nkey: [id]\nextract: {cursor: changed}",
                                "id, city, amount, changed from bronze.appended"))
                .project("silver/new_keys.sql", model("write: append\nkey: [id]", "id, city from bronze.recreated"))
                .project(
                        "silver/windowed.sql",
                        model("write: window\nextract: {cursor: changed}", "id, amount, changed from bronze.appended"))
                .project(
                        "gold/dim.sql",
                        model(
                                "write: merge\nkey: [id]\nsurrogate_key: member_key\nscd: 2\nchanged_at: changed\nmissing: keep",
                                "id, city, changed from bronze.replaced"))
                .project(
                        "gold/fact.sql",
                        model(
                                "write: merge\nkey: [id]\nlookups: {member_key: {table: gold.dim, match: {id: id}}}",
                                "id, amount from silver.incremental"))
                .project("gold/total.sql", model("write: view", "count(*) as n, sum(amount) as amount from gold.fact"))
                .project("gold/script.sql", "/*---\nwrite: script\n---*/\ninsert into gold.script_log values (@day)");
    }

    private static String model(String keys, String select) {
        return "/*---\n" + PATIENT + keys + "\n---*/\nselect " + select;
    }

    static void writeSources(Sandbox sandbox, int day) {
        sandbox.data("all.csv", csv(day)).data("days/%05d.csv".formatted(day), csv(day));
    }

    /** Each day a few keys come and go, most values change, and one row is bad. */
    static String csv(int day) {
        Random random = new Random(day);
        LocalDate date = LocalDate.of(2020, 1, 1).plusDays(day);
        return IntStream.range(day * 10, day * 10 + ROWS)
                .mapToObj(id -> "%d,city %d,%d.%02d,%s 10:00:00\n"
                        .formatted(id, random.nextInt(3), random.nextInt(1000), random.nextInt(100), date))
                .collect(joining("", "id,city,amount,changed\n", "-1,nowhere,much," + date + " 10:00:00\n"));
    }
}
