package io.smelter.run.report;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SafeMessageTest {
    private static final List<String> QUOTES = List.of("", "'", "\"", "`", "\n", ": ", "' failed on ", "(");
    private static final List<String> VALUES = List.of("Quokka", "987654", "quokka@example.org", "Quokka.csv");
    /** The ways in which engines, scripts and Smelter itself lead up to a value. */
    private static final List<String> LEADS = List.of(
            "",
            "Conversion Error: Could not convert string ",
            "The duplicate key value is ",
            "The key id = ",
            "The check 'unique: id' failed on 2 values, such as ",
            "The check 'fresh' failed: the latest value is ",
            "The header has no column 'id'; it has ",
            "The connection 'erp' could not be read: ",
            "Page 2 of the URL: The server answered 500. ",
            "Attempt 1 met a transient fault and was repeated: ");

    @Test
    void noValueGetsThroughWhateverStandsAroundIt() throws IOException {
        List<String> known = Files.readAllLines(Path.of("src/main/resources/gists.txt"));
        Random random = new Random(7);
        for (int i = 0; i < 5000; i++) {
            String message = any(List.of("", "silver/a.sql:3: ", "Quokka.csv:987654: "), random)
                    + any(LEADS, random)
                    + any(QUOTES, random)
                    + any(VALUES, random)
                    + any(QUOTES, random)
                    + " " + any(known, random).replaceAll("\\{\\w+}", "1");

            assertThat(SafeMessage.of(message))
                    .as(message)
                    .doesNotContainIgnoringCase("quokka")
                    .doesNotContain("987654");
        }
    }

    private static String any(List<String> choices, Random random) {
        return choices.get(random.nextInt(choices.size()));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            The connection 'pg' cannot be reached: FATAL: password authentication failed for user Quokka. | The connection 'pg' cannot be reached: The server refused the login. [rest withheld]
            The connection 'pg' cannot be reached: Connection to db refused. (Connection refused).        | The connection 'pg' cannot be reached: The server cannot be reached. [rest withheld]
            The connection 'pg' could not be read: Quokka.                                                | The connection 'pg' could not be read: [rest withheld]
            The check 'unique: id' failed on 2 values, such as deadlock.                                  | The check 'unique: id' failed on 2 values [rest withheld]
            The project is invalid. gold/o.sql:2: Unknown key 'writ'.                                     | The project is invalid. gold/o.sql:2: Unknown key 'writ'.
            a/b.sql:1: Unknown table 'bronze.mnay'.                                                       | a/b.sql:1: Unknown table 'bronze.mnay'.
            """)
    void aCauseThatHoldsNoDataIsTold(String message, String gist) {
        assertThat(SafeMessage.of(message)).isEqualTo(gist);
    }
}
