package io.smelter.project;

import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The {@code ${VAR}} and {@code ${VAR:default}} in a YAML value. A second dollar sign keeps one as it is. */
record Variables(Map<String, String> values) {
    private static final Pattern USE = Pattern.compile("(\\$?)\\$\\{(\\w+)(?::([^}]*))?}");

    /** The spelling of a text in which nothing is to be filled in. */
    static String escaped(String text) {
        return USE.matcher(text).replaceAll(use -> Matcher.quoteReplacement("$" + use.group()));
    }

    String filledIn(String text, Consumer<String> problems) {
        return USE.matcher(text).replaceAll(use -> Matcher.quoteReplacement(valueOf(use, problems)));
    }

    private String valueOf(MatchResult use, Consumer<String> problems) {
        if (!use.group(1).isEmpty()) {
            return use.group().substring(1);
        }
        String value = values.getOrDefault(use.group(2), use.group(3));
        if (value == null) {
            problems.accept("The environment variable %1$s is not set. Set it, or give a default: ${%1$s:value}."
                    .formatted(use.group(2)));
            return "";
        }
        return value;
    }

    /** What the environment puts into the text. */
    List<String> usedIn(String text) {
        return USE.matcher(text)
                .results()
                .flatMap(use -> Stream.ofNullable(values.get(use.group(2))))
                .toList();
    }
}
