package io.smelter.error;

import static io.smelter.error.Message.data;
import static io.smelter.error.Message.safe;
import static org.assertj.core.api.Assertions.assertThat;

import io.smelter.sql.TableName;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import org.junit.jupiter.api.Test;

class MessageTest {
    @Test
    void withholdsEveryArgumentThatIsNotKnownToBeSafe() {
        Message message = Message.of(
                "{}: {} rows of {} have {} in '{}'.",
                new Place("in/a.csv", 3),
                2L,
                new TableName("bronze", "cards"),
                "4111 {}",
                safe("number"));
        assertThat(message.text()).isEqualTo("in/a.csv:3: 2 rows of bronze.cards have 4111 {} in 'number'.");
        assertThat(message.withoutData()).isEqualTo("in/a.csv:3: 2 rows of bronze.cards have [withheld] in 'number'.");
    }

    @Test
    void keepsDataApartThroughNestingAndPlacing() {
        Failure inner = new Failure(ErrorCode.DUPLICATE_KEY, "The key {} repeats.", data(7));
        Failure outer = PlacedFailure.at(new Place("t.yaml", 0), inner);
        assertThat(outer.getMessage()).isEqualTo("t.yaml: The key 7 repeats.");
        assertThat(outer.error()).hasToString("t.yaml: The key [withheld] repeats. [DUPLICATE_KEY]");
    }

    @Test
    void theManualListsEveryCodeWithItsMeaning() throws IOException {
        assertThat(Files.readAllLines(Path.of("docs/errors.md")).stream().filter(line -> line.startsWith("| `")))
                .containsExactlyElementsOf(Arrays.stream(ErrorCode.values())
                        .map(code -> "| `" + code + "` | " + code.meaning() + " |")
                        .toList());
    }
}
