package io.smelter.suite;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.smelter.control.RunRequest;
import io.smelter.testing.EngineSuite;
import io.smelter.testing.Sandbox;
import io.smelter.testing.TestEngine.Feature;
import java.nio.file.Path;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Plays seeded random histories through a whole chain of incremental tables, and compares each with the same project loaded
 * once into an empty warehouse. {@code -Dseeds=N} plays more of them.
 */
class ChainHistoriesPropertyTest extends EngineSuite {
    private static final int STEPS = 14;
    private static final LocalDate START = LocalDate.of(2024, 1, 1);
    private static final String BY_LOAD_ID =
            "extract: {cursor: _load_id}\nwrite: merge\nmissing: delete\nmax_shrink: 100%\n";

    /** Each gives id, cust, amount and day. Some keep their rows apart, and others only seem to. */
    private static final List<String> SHAPES = List.of(
            "select * from bronze.orders",
            "select id, cust, amount * 2 as amount, day, _load_id from bronze.orders where amount > 20",
            "select * from bronze.orders where amount >= @least",
            "with o as (select * from bronze.orders) select id, cust, amount - (select min(amount) from o) as amount, day, _load_id from o",
            "with o as (select * from bronze.orders) select * from o a where not exists (select 1 from o b where b.cust = a.cust and b.id > a.id)",
            "select id, cust, max(amount) over (partition by cust) as amount, day, _load_id from bronze.orders",
            "select cust as id, cust, max(amount) as amount, min(day) as day, max(_load_id) as _load_id from bronze.orders group by cust",
            "select id * 100 + amount as id, cust, amount, day, _load_id from bronze.orders",
            "select id, cust, amount, day, _load_id from bronze.orders where amount < 50 union all select -id, cust, amount, day, _load_id from bronze.orders where amount >= 30");

    private record Order(int cust, int amount, int day) {}

    private final Map<Integer, Order> orders = new TreeMap<>();
    private final List<String> moves = new ArrayList<>();
    private final List<String> story = new ArrayList<>();
    private Random random;
    private int today;
    private int shape;
    private int least = 90;
    private int renames;
    private boolean isWide;

    static LongStream seeds() {
        return LongStream.rangeClosed(1, Integer.getInteger("seeds", 3));
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void everyTableEqualsAFullLoad(long seed, @TempDir Path folder) {
        assumeTrue(engine.has(Feature.EMBEDDED) || seed == 1, "One history is enough for a server");
        random = new Random(seed * 7919);
        shape = random.nextInt(SHAPES.size());
        orders.put(0, new Order(0, 99, 0));
        moves.add("0,first," + START);
        write(sandbox).load(request().build());
        for (int step = 1; step <= STEPS; step++) {
            today++;
            IntStream.range(0, random.nextInt(5)).forEach(i -> changeTheSources());
            editTheProject();
            write(sandbox);
            runAtRandom();
            if (step == STEPS || random.nextInt(4) == 0) {
                story.add("compared");
                sandbox.load(request().onlyChanged(random.nextBoolean()).build());
                try (Sandbox fresh = new Sandbox(engine, folder.resolve("full" + step))) {
                    write(fresh).load(request().build());
                    assertThat(contents(sandbox)).as("seed %d: %s", seed, story).isEqualTo(contents(fresh));
                }
            }
        }
    }

    private RunRequest.Builder request() {
        return RunRequest.EVERYTHING.with().params(Map.of("least", "" + least));
    }

    private void changeTheSources() {
        int id = 1 + random.nextInt(12);
        Order before = orders.get(id);
        int cust = random.nextInt(5);
        int amount = random.nextInt(100);
        switch (random.nextInt(6)) {
            case 0 -> orders.remove(id);
            case 1 -> orders.put(id, new Order(cust, amount, random.nextInt(today)));
            case 2 -> orders.put(id, new Order(cust, amount, before == null ? today : before.day()));
            case 3 -> {
                String day = "," + START.plusDays(today);
                moves.removeIf(move -> move.startsWith(cust + ",") && move.endsWith(day));
                moves.add(cust + ",city" + random.nextInt(3) + day);
            }
            default -> orders.put(id, new Order(cust, amount, today));
        }
        story.add(id + "=" + orders.get(id));
    }

    private void editTheProject() {
        switch (random.nextInt(10)) {
            case 0 -> shape = random.nextInt(SHAPES.size());
            case 1 -> isWide = true;
            case 2 -> {
                sandbox.load(request().build());
                sandbox.delete("project/gold/customers" + renames++ + ".sql");
            }
            // Only downwards, since rows that an earlier value picked are meant to stay.
            case 3 -> least -= 15;
            default -> {}
        }
        story.add("shape %d, wide %s, renames %d, least %d".formatted(shape, isWide, renames, least));
    }

    private void runAtRandom() {
        RunRequest.Builder request = request();
        switch (random.nextInt(9)) {
            case 0 -> request.onlyChanged(true);
            case 1 -> request.fullRefresh(true);
            case 2 -> request.dryRun(true);
            case 3 -> request.reconcile(true);
            case 4 -> request.select(List.of("bronze"));
            case 5 -> request.select(List.of("silver", "gold"));
            case 6 -> request.range(START.plusDays(random.nextInt(today)).toString(), null);
            default -> {}
        }
        story.add(request.build().toString());
        sandbox.load(request.build());
    }

    private Sandbox write(Sandbox into) {
        String dimension = "gold.customers" + renames;
        return into.data(
                        "orders.csv",
                        orders.entrySet().stream()
                                .map(row -> "%d,%d,%d,%s"
                                        .formatted(
                                                row.getKey(),
                                                row.getValue().cust(),
                                                row.getValue().amount(),
                                                START.plusDays(row.getValue().day())))
                                .collect(joining("\n", "id,cust,amount,day\n", "\n")))
                .data("moves.csv", "id,city,day\n" + String.join("\n", moves))
                .project("smelter.yaml", "params: {least: int}")
                .project("bronze/orders.yaml", """
source: {file: orders.csv}
extract: {cursor: day, reconcile: {deletes: true}}
write: merge
key: [id]
missing: delete
columns: {id: int, cust: int, amount: %s, day: date}""".formatted(isWide ? "bigint" : "int"))
                .project("bronze/moves.yaml", "source: {file: moves.csv}\ncolumns: {id: int, day: date}")
                .project("silver/orders.sql", model(BY_LOAD_ID + "key: [id]", SHAPES.get(shape)))
                .project(
                        dimension.replace('.', '/') + ".sql",
                        model(
                                "extract: {cursor: day}\nwrite: merge\nkey: [id]\nsurrogate_key: customer_key\nchanged_at: day\nscd: 2"
                                        + (renames == 0 ? "" : "\nrenamed_from: gold.customers" + (renames - 1)),
                                "select * from bronze.moves"))
                .project(
                        "gold/sales.sql",
                        model(
                                BY_LOAD_ID + "key: [id]\nlookups: {customer_key: {table: " + dimension
                                        + ", match: {id: cust}, as_of: day}}",
                                "select * from silver.orders"))
                .project(
                        "gold/totals.sql",
                        model(
                                BY_LOAD_ID + "key: [cust]",
                                "select cust, count(*) as sales, max(amount) as most, max(_load_id) as _load_id from gold.sales group by cust"));
    }

    private static String model(String keys, String sql) {
        return "/*---\n" + keys + "\n---*/\n" + sql;
    }

    /** Without surrogate keys, which depend on the order in which members came. */
    private List<List<String>> contents(Sandbox of) {
        String dimension = "gold.customers" + renames;
        return Stream.of(
                        "select id, cust, amount, day from bronze.orders order by id",
                        "select id, cust, amount, day from silver.orders order by id",
                        "select id, city, _valid_from, _valid_to from " + dimension
                                + " where customer_key > 0 order by id, _valid_from",
                        "select s.id, s.amount, c.city, c._valid_from from gold.sales s join " + dimension
                                + " c on c.customer_key = s.customer_key order by s.id",
                        "select cust, sales, most from gold.totals order by cust")
                .map(of::rows)
                .toList();
    }
}
