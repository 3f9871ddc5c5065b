package io.smelter.run;

import static org.assertj.core.api.Assertions.assertThat;

import io.smelter.control.Board;
import io.smelter.control.Heartbeats;
import io.smelter.control.RunQueue;
import io.smelter.control.RunRequest;
import io.smelter.control.Status;
import io.smelter.control.Unit;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;

class AgendaTest {
    private static final Heartbeats.Worker ME = new Heartbeats.Worker("me", true, Set.of());

    private static Agenda ofUnstartedRunWithOnlyChanged(Status steps, @Nullable String cancellation) {
        List<String> tables = List.of("bronze.a", "bronze.b");
        Board.OpenRun run = new Board.OpenRun(
                1,
                null,
                cancellation,
                tables.stream()
                        .map(table -> new Board.OpenStep(table, steps, 0, null, 0))
                        .toList());
        List<Unit> units = tables.stream()
                .map(table ->
                        new Unit(List.of(tables.indexOf(table)), List.of(), Set.of(table), Set.of(), Map.of(), true))
                .toList();
        RunRequest request = RunRequest.EVERYTHING.with().onlyChanged(true).build();
        RunQueue.Order order = new RunQueue.Order(1, "api", false, request, units, "", "", null, null, null);
        return new Agenda(List.of(new Agenda.Open(run, order, new Attendance.Me())), ME, List.of(ME));
    }

    @Test
    void aRunWithOnlyChangedIsSiftedBeforeAnyOfItLoads() {
        assertThat(ofUnstartedRunWithOnlyChanged(Status.QUEUED, null).ready())
                .extracting(Agenda.Ready::purpose)
                .containsExactly(Agenda.Purpose.SIFT);
    }

    @Test
    void oneThatWasCancelledInTheQueueIsNotSifted() {
        Agenda agenda = ofUnstartedRunWithOnlyChanged(Status.CANCELLED, "The run was cancelled.");

        assertThat(agenda.finished()).extracting(Agenda.Finished::status).containsExactly(Status.CANCELLED);
        assertThat(agenda.ready()).isEmpty();
    }
}
