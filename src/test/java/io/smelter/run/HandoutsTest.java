package io.smelter.run;

import static org.assertj.core.api.Assertions.assertThat;

import io.smelter.control.Claim;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class HandoutsTest {
    private final List<Dispatcher.Demand> demands = new ArrayList<>();
    private final List<Claim> givenUp = new ArrayList<>();
    private Instant now = Instant.EPOCH;
    private int claimed;
    private final Handouts handouts = new Handouts(this::claimAll, givenUp::add, () -> now);

    private Dispatcher.Turn claimAll(Dispatcher.Demand demand) {
        demands.add(demand);
        return new Dispatcher.Turn(
                Stream.generate(() -> new Dispatcher.Assignment(
                                new Claim(1, List.of(claimed++), List.of(), 1), null, Agenda.Purpose.LOAD))
                        .limit(demand.now() + demand.ahead())
                        .toList(),
                true,
                false,
                List.of());
    }

    private void load(int units, long millisEach) {
        for (int i = 0; i < units; i++) {
            handouts.next();
            now = now.plusMillis(millisEach);
        }
    }

    @Test
    void nothingIsClaimedAheadOfSlowLoads() {
        load(10, 200);

        assertThat(demands).hasSize(10).containsOnly(new Dispatcher.Demand(1, 0));
    }

    @Test
    void quickLoadsShareTurns() {
        load(15, 1);

        assertThat(demands).extracting(Dispatcher.Demand::ahead).containsExactly(0, 1, 3, 7);
    }

    @Test
    void spareClaimsAreGivenUpOnceNoneIsTaken() {
        load(5, 1);
        handouts.giveUpSpareIfStalled();
        assertThat(givenUp).isEmpty();

        now = now.plusSeconds(1);
        handouts.giveUpSpareIfStalled();

        assertThat(givenUp).flatExtracting(Claim::steps).containsExactly(5, 6);
        assertThat(handouts.next().assignment().orElseThrow().claim().steps()).containsExactly(7);
    }
}
