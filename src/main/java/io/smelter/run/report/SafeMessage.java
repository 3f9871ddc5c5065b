package io.smelter.run.report;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * What can be told of an error or a warning without a value from the data. Nothing is struck out, since engines quote
 * values in too many ways: only what {@code gists.txt} lists gets through, so a new message is withheld until it is listed.
 */
public final class SafeMessage {
    private static final String WITHHELD = "[withheld: it may quote data]";
    private static final String REST_WITHHELD = " [rest withheld]";
    private static final String ARROW = " => ";
    private static final String NAME = "[\\p{L}\\p{N}_.@-]+";
    private static final Pattern PLACE_IN_PROJECT = Pattern.compile("[\\w./-]+\\.(?:sql|ya?ml)(?::\\d+)?: ");
    /** It is left out, since a file can be named after a person. */
    private static final Pattern PLACE_IN_DATA = Pattern.compile("[^:'\"\\n]+(?::\\d+)?: ");

    private static final Pattern PAGE = Pattern.compile("Page \\d+ of the URL: ");

    private record Cause(String phrase, String sentence) {}

    private static final List<String> LINES = lines();
    private static final List<Pattern> OPENINGS = LINES.stream()
            .filter(line -> !line.contains(ARROW))
            .map(SafeMessage::opening)
            .toList();
    private static final List<Cause> CAUSES = LINES.stream()
            .filter(line -> line.contains(ARROW))
            .map(line -> line.split(ARROW))
            .map(parts -> new Cause(parts[0], parts[1]))
            .toList();

    private SafeMessage() {}

    public static String of(String message) {
        String place = start(PLACE_IN_PROJECT, message);
        String sentence = message.substring(place.length());
        String origin = start(place.isEmpty() ? PLACE_IN_DATA : PAGE, sentence);
        return place
                + openingOf(sentence)
                        .or(() -> openingOf(sentence.substring(origin.length())))
                        .or(() -> causeOf(sentence))
                        .orElse(WITHHELD);
    }

    private static Optional<String> openingOf(String sentence) {
        return OPENINGS.stream()
                .map(opening -> start(opening, sentence))
                .filter(shown -> !shown.isEmpty())
                .findFirst()
                .map(shown -> shown + restAfter(shown, sentence.substring(shown.length())));
    }

    /** What follows a colon is another error, which may have a known cause. */
    private static String restAfter(String shown, String rest) {
        if (rest.isEmpty()) {
            return "";
        }
        return shown.endsWith(":") ? causeOf(rest).map(cause -> " " + cause).orElse(REST_WITHHELD) : REST_WITHHELD;
    }

    private static Optional<String> causeOf(String sentence) {
        return CAUSES.stream()
                .filter(cause -> sentence.contains(cause.phrase()))
                .findFirst()
                .map(cause -> cause.sentence() + REST_WITHHELD);
    }

    private static String start(Pattern pattern, String text) {
        Matcher match = pattern.matcher(text);
        return match.lookingAt() ? match.group() : "";
    }

    private static Pattern opening(String template) {
        return Pattern.compile(Pattern.quote(template)
                .replace("{count}", "\\E\\d+\\Q")
                .replace("{name}", "\\E" + NAME + "\\Q")
                .replace("{key}", "\\E[^']*\\Q")
                .replace("{rest}", "\\E(?s:.*)\\Q")
                .replace("(s)", "\\Es?\\Q"));
    }

    private static List<String> lines() {
        try (InputStream list = requireNonNull(SafeMessage.class.getResourceAsStream("/gists.txt"))) {
            return new String(list.readAllBytes(), StandardCharsets.UTF_8)
                    .lines()
                    .filter(line -> !line.isBlank() && !line.startsWith("#"))
                    .toList();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
