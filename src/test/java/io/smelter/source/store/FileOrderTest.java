package io.smelter.source.store;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

class FileOrderTest {
    @Test
    void anyShuffleSortsTheSame() {
        List<String> sorted = List.of(
                "a",
                "a-1",
                "a0",
                "a01",
                "a1",
                "a1.csv",
                "a01b2",
                "a1b10",
                "a2/z",
                "a10/a",
                "a" + "9".repeat(30),
                "ab",
                "b");
        Random random = new Random(1);
        for (int round = 0; round < 50; round++) {
            List<String> names = new ArrayList<>(sorted);
            Collections.shuffle(names, random);
            names.sort(FileOrder::compare);
            assertThat(names).isEqualTo(sorted);
        }
    }
}
