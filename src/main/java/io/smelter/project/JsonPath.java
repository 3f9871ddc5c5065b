package io.smelter.project;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The path to one value in JSON, such as {@code geometry.coordinates[0]} or {@code $["odd.key"]}. */
public record JsonPath(String text, List<Step> steps) {
    private static final Pattern STEP =
            Pattern.compile("\\.\"([^\"]*)\"|\\.([^.\\[\\]*]+)|\\[\"([^\"]*)\"]|\\['([^']*)']|\\[(\\d{1,9})]");
    private static final int INDEX_GROUP = 5;

    private static final Pattern PLAIN_KEY = Pattern.compile("[\\p{L}\\d_-]+");

    /** The path to the whole value. */
    public static final JsonPath ROOT = new JsonPath("$", List.of());

    public sealed interface Step {}

    public record Key(String name) implements Step {}

    public record Index(int position) implements Step {}

    public static Optional<JsonPath> parse(String text) {
        String rest = text.matches("(?s)\\$([.\\[].*)?") ? text.substring(1) : text.startsWith("[") ? text : "." + text;
        List<Step> steps = new ArrayList<>();
        Matcher step = STEP.matcher(rest);
        for (int at = 0; at < rest.length(); at = step.end()) {
            if (!step.region(at, rest.length()).lookingAt()) {
                return Optional.empty();
            }
            int group = 1;
            while (step.group(group) == null) {
                group++;
            }
            steps.add(
                    group == INDEX_GROUP ? new Index(Integer.parseInt(step.group(group))) : new Key(step.group(group)));
        }
        return Optional.of(new JsonPath(text, List.copyOf(steps)));
    }

    /** Gives the path to a key of this path's object. */
    public JsonPath child(String key) {
        String step = PLAIN_KEY.matcher(key).matches()
                ? "." + key
                : key.contains("\"") ? "['" + key + "']" : "[\"" + key + "\"]";
        return new JsonPath(
                (text + step).replaceFirst("^\\$\\.", ""),
                Stream.concat(steps.stream(), Stream.of(new Key(key))).toList());
    }

    @Override
    public String toString() {
        return text;
    }
}
