package io.smelter.suite;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.smelter.app.ScheduleView;
import io.smelter.app.Smelter;
import io.smelter.control.Status;
import io.smelter.control.history.Run;
import io.smelter.control.history.Step;
import io.smelter.control.queue.ScheduleStates;
import io.smelter.project.Schedule;
import io.smelter.testing.EngineSuite;
import io.smelter.testing.TestEngine.Feature;
import io.smelter.testing.WebServer;
import io.smelter.warehouse.Session;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class SchedulesTest extends EngineSuite {
    private static final String SCHEDULED = "select count(*) from etl.runs where schedule = 'feed'";

    @BeforeEach
    void project() {
        sandbox.project("bronze/a.sql", "select 1 as n").project("gold/b.sql", "select n from bronze.a");
    }

    private void schedule(String keys) {
        sandbox.project(
                "smelter.yaml", "params: {day: {type: date, default: today}}\nschedules:\n  feed: {" + keys + "}");
    }

    private Run awaitFiring(long id) {
        Awaitility.await().atMost(Duration.ofMinutes(1)).until(() -> Long.parseLong(sandbox.value(SCHEDULED)) >= id);
        return sandbox.await(sandbox.smelter().runs().get(id));
    }

    /** Leaves the service stopped, as if since that moment. */
    private void downSince(Instant moment) {
        sandbox.smelter();
        Awaitility.await()
                .atMost(Duration.ofMinutes(1))
                .until(() -> !sandbox.rows("select name from etl.schedules").isEmpty());
        sandbox.stop();
        sandbox.execute("update etl.schedules set fired_until = '"
                        + LocalDateTime.ofInstant(moment, ZoneOffset.UTC)
                                .format(DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm:ss", Locale.ROOT))
                        + "'")
                .stop();
    }

    private void awaitSomeTicks() {
        Awaitility.await().pollDelay(Duration.ofMillis(800)).until(() -> true);
    }

    @Test
    void aMicroBatchFiresAgainAndAgainWithItsOptions() {
        schedule("every: 1s, select: [bronze.a], downstream: true, only_changed: true");
        sandbox.smelter();

        Run first = awaitFiring(1);
        Run second = awaitFiring(2);

        assertThat(first.trigger()).isEqualTo("schedule");
        assertThat(first.steps()).map(Step::status).containsExactly(Status.SUCCEEDED, Status.SUCCEEDED);
        assertThat(second.request().onlyChanged()).isTrue();
        assertThat(second.queuedAt()).isAfterOrEqualTo(first.finishedAt());
    }

    @Test
    void allThatWasMissedComesToOneRunAmongAllReplicas() {
        schedule("cron: '0 2 1 6 *'");
        downSince(Instant.now().minus(Duration.ofDays(4000)));

        sandbox.smelter();
        try (Smelter other = engine.has(Feature.SERVER) ? Smelter.forService(sandbox.options()) : null) {
            assertThat(awaitFiring(1).status()).isEqualTo(Status.SUCCEEDED);
            awaitSomeTicks();
            ScheduleView view =
                    (other == null ? sandbox.smelter() : other).schedules().get(0);
            assertThat(view.next()).hasSize(5).allMatch(next -> next.toString().endsWith("-06-01T02:00:00Z"));
            assertThat(view.lastRun()).isEqualTo(new ScheduleStates.LastRun(1, Status.SUCCEEDED));
        }
        assertThat(sandbox.value(SCHEDULED)).isEqualTo("1");
    }

    @Test
    void aLateFiringsTodayIsItsOwnDayInItsOwnZone() {
        ZonedDateTime due =
                LocalDate.now(ZoneOffset.UTC).minusMonths(2).withDayOfMonth(1).atStartOfDay(ZoneId.of("Asia/Tokyo"));
        schedule("cron: '0 0 1 " + due.getMonthValue() + " *', timezone: Asia/Tokyo");
        sandbox.project("bronze/a.sql", "select @day as n");
        downSince(due.toInstant().minusSeconds(60));

        sandbox.smelter();
        awaitFiring(1);

        assertThat(sandbox.value("select n from gold.b"))
                .isEqualTo(due.toLocalDate().toString());
    }

    @Test
    void schedulesCanBeTurnedOff() {
        schedule("every: 1s");
        downSince(Instant.EPOCH);

        assertThat(sandbox.variable("SMELTER_SCHEDULES", "off")
                        .smelter()
                        .schedules()
                        .get(0)
                        .enabled())
                .isFalse();
        awaitSomeTicks();

        assertThat(sandbox.value(SCHEDULED)).isEqualTo("0");
    }

    @Test
    void aFiringOnABrokenProjectIsAFailedRunThatCanBeRetried() {
        schedule("every: 1s");
        sandbox.smelter();
        sandbox.project("bronze/a.sql", "/*---\nwrit: merge\n---*/ select 2 as n");
        Awaitility.await()
                .atMost(Duration.ofMinutes(1))
                .until(() -> !sandbox.rows("select id from etl.runs where status = 'failed'")
                        .isEmpty());
        Run failed = sandbox.smelter()
                .runs()
                .get(Long.parseLong(sandbox.value("select min(id) from etl.runs where status = 'failed'")));

        assertThat(failed.steps()).isEmpty();
        assertThat(failed.error()).contains("bronze/a.sql:2", "Did you mean 'write'");

        sandbox.project("bronze/a.sql", "select 2 as n");
        assertThat(sandbox.await(sandbox.smelter().runs().retry(failed.id(), false, null, null))
                        .steps())
                .hasSize(2);
        assertThat(sandbox.value("select n from gold.b")).isEqualTo("2");
    }

    @Test
    void mistakesShowWhenTheProjectIsRead() {
        Map.of(
                        "every: 1s, select: [gol]", "Did you mean 'gold'",
                        "every: 1s, params: {day: soon}", "wrong value",
                        "every: 0s", "1s or more",
                        "every: 1h, cron: '0 2 * * *'", "either cron",
                        "cron: '0 2 * * *', timezone: EST", "Unknown time zone")
                .forEach((keys, message) -> {
                    schedule(keys);
                    assertThatThrownBy(sandbox::smelter).hasMessageContainingAll("smelter.yaml:3", message);
                });
    }

    @Test
    void aReplicaWithAnOlderTimingDoesNotCostTheNewOneItsFirstFiring() {
        schedule("every: 15s");
        Smelter smelter = sandbox.variable("SMELTER_SCHEDULES", "off").smelter();
        Schedule older = smelter.project().settings().schedules().get(0);
        schedule("cron: '0 2 * * *'");
        Schedule newer = smelter.project().settings().schedules().get(0);
        Instant noon = Instant.parse("2026-01-31T12:00:00Z");

        try (Session session = sandbox.observer().session()) {
            ScheduleStates states = new ScheduleStates(session);
            states.begin(older, noon);
            assertThat(states.firedUntil(newer)).isEmpty();
            states.begin(newer, noon.plusSeconds(5));
            states.fired(older, noon.plusSeconds(15));
            assertThat(states.firedUntil(newer)).contains(noon.plusSeconds(15));

            // Nor does a return to the older one make up for the days in between.
            states.fired(newer, noon.plus(Duration.ofDays(7)));
            assertThat(states.firedUntil(older)).contains(noon.plus(Duration.ofDays(7)));
        }
    }

    @Test
    void aFiringWaitsForTheUnfinishedRunAndStartsWhenThatEnds() {
        CompletableFuture<WebServer.Answer> rows = new CompletableFuture<>();
        try (WebServer web = new WebServer()) {
            web.answers(request -> rows.join());
            sandbox.project("bronze/feed.yaml", "source: {url: '" + web.url("/feed.csv") + "'}");
            schedule("every: 1s, select: [bronze.feed]");
            sandbox.smelter();
            try {
                Awaitility.await()
                        .atMost(Duration.ofMinutes(1))
                        .until(() -> !web.requests().isEmpty());
                awaitSomeTicks();
                awaitSomeTicks();
                assertThat(sandbox.value(SCHEDULED)).isEqualTo("1");
            } finally {
                rows.complete(WebServer.Answer.csv("n\n1\n"));
            }

            assertThat(awaitFiring(2).status()).isEqualTo(Status.SUCCEEDED);
        }
    }
}
