package io.smelter.load.mask;

import static io.smelter.sql.Names.fold;

import io.smelter.error.Failure;
import io.smelter.error.PlacedFailure;
import io.smelter.error.Problem;
import io.smelter.project.Table;
import io.smelter.sql.Names;
import io.smelter.warehouse.SqlFailure;
import java.util.List;
import java.util.Objects;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Keeps values out of what is said about a table that has a mask. Engines quote whole lines in their errors. */
public record MaskedErrorScrubber(Table table) {
    private static final Pattern QUOTED = Pattern.compile("(?<!\\w)'([^']*)'(?!\\w)");
    /** From the first quote to the last, since a value may have quotes of its own. */
    private static final Pattern VALUES = Pattern.compile("(?<!\\w)'.*'(?!\\w)", Pattern.DOTALL);

    private static final char SPARED_QUOTE = '\0';
    /** The keys that remedies name. */
    private static final List<String> KEYS = List.of(
            "columns",
            "from",
            "retired",
            "encoding",
            "delimiter",
            "format",
            "records",
            "sheet",
            "selector",
            "headers",
            "\"",
            "smelter check");

    /** For work that handles the clear values. */
    public <T> T over(Supplier<T> work) {
        try {
            return work.get();
        } catch (Failure e) {
            throw table.rules().masks().isEmpty() ? e : scrubbed(e);
        }
    }

    private Failure scrubbed(Failure failure) {
        Problem problem = PlacedFailure.problemOf(failure, table.place());
        String sentence = problem.message();
        boolean fromEngine = Stream.<Throwable>iterate(failure, Objects::nonNull, Throwable::getCause)
                .anyMatch(SqlFailure.class::isInstance);
        if (fromEngine && !failure.isTransient()) {
            sentence =
                    "An engine refused the load while it had values that were yet to be masked, so its message is withheld."
                            + " 'smelter check' shows what is wrong with a definition or a connection.";
        }
        return new PlacedFailure(
                problem.place(), scrubbed(sentence), new SqlFailure("withheld", 0, failure.isTransient(), null));
    }

    /** Without anything in quotes that the definition does not have itself. */
    public String scrubbed(String sentence) {
        if (table.rules().masks().isEmpty()) {
            return sentence;
        }
        String spared = QUOTED.matcher(sentence)
                .replaceAll(quoted -> Matcher.quoteReplacement(
                        isKnown(quoted.group(1)) ? quoted.group().replace('\'', SPARED_QUOTE) : quoted.group()));
        return VALUES.matcher(spared).replaceAll("(masked)").replace(SPARED_QUOTE, '\'');
    }

    private boolean isKnown(String text) {
        return Names.contains(KEYS, text)
                || Pattern.compile("(?<!\\w)" + Pattern.quote(fold(text)) + "(?!\\w)")
                        .matcher(fold(table.definition()))
                        .find();
    }
}
