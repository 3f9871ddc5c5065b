package io.smelter.sql;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

class NameLimitTest {
    @Test
    void aShortenedNameFitsAndDiffersFromSimilarOnes() {
        Random random = new Random(1);
        List<String> pieces = List.of("a", "B", " ", "é", "日", "😀");
        for (NameLimit limit : List.of(new NameLimit(128, false), new NameLimit(63, true))) {
            for (int round = 0; round < 500; round++) {
                String name = random.ints(random.nextInt(150), 0, pieces.size())
                        .mapToObj(pieces::get)
                        .collect(joining());
                String shortened = limit.shorten(name + "1");
                assertThat(limit.allows(shortened)).isTrue();
                assertThat(StandardCharsets.UTF_8.newEncoder().canEncode(shortened))
                        .isTrue();
                assertThat(shortened)
                        .isEqualTo(limit.shorten(shortened))
                        .isEqualToIgnoringCase(limit.shorten(Names.fold(name) + "1"))
                        .isNotEqualToIgnoringCase(limit.shorten(name + "2"));
            }
        }
    }

    @Test
    void theWayOfShorteningNeverChangesBecauseTablesHoldItsResults() {
        assertThat(new NameLimit(12, false).shorten("abcdefghijklmnopqrstuvwxyz"))
                .isEqualTo("abc_71c480df");
    }
}
