package io.smelter.project.yaml;

import io.smelter.project.Secrets;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Expands {@code ${VAR}} and {@code ${VAR:default}} in a YAML value. A second dollar sign escapes one. */
public record Variables(Map<String, String> values) {
    private static final Pattern USE = Pattern.compile("(\\$?)\\$\\{(\\w+)(?::([^}]*))?}");

    /** Escapes a text, so that nothing in it is expanded. */
    static String escaped(String text) {
        return USE.matcher(text).replaceAll(use -> Matcher.quoteReplacement("$" + use.group()));
    }

    String expand(String text, Consumer<String> problems) {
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

    /** Gives the values of the variables that the text uses, by name, except those that are named like a credential. */
    public Stream<Map.Entry<String, String>> nonCredentialValuesIn(String text) {
        return USE.matcher(text)
                .results()
                .filter(use -> use.group(1).isEmpty() && !Secrets.isCredentialName(use.group(2)))
                .map(use -> Map.entry(use.group(2), valueOf(use, problem -> {})));
    }

    Stream<String> credentialValuesIn(String text) {
        return USE.matcher(text)
                .results()
                .filter(use -> use.group(1).isEmpty() && Secrets.isCredentialName(use.group(2)))
                .map(use -> valueOf(use, problem -> {}));
    }

    /** Expands the text, leaving out the variables that are named like a credential. */
    public String expandWithoutCredentials(String text) {
        return USE.matcher(text)
                .replaceAll(use -> Secrets.isCredentialName(use.group(2))
                        ? ""
                        : Matcher.quoteReplacement(valueOf(use, problem -> {})));
    }

    /** Removes the variables that have no default, or an empty one. */
    static String withoutBareUses(String text) {
        return USE.matcher(text).replaceAll(use -> use.group(1).isEmpty() && !hasDefault(use) ? "" : "$0");
    }

    /** Replaces the defaults of the variables that are named like a credential. In each use, group 3 is the default. */
    public static String replaceSecretDefaults(String text, Function<MatchResult, String> replacement) {
        return USE.matcher(text)
                .replaceAll(use -> hasDefault(use) && Secrets.isCredentialName(use.group(2))
                        ? "$1\\${$2:" + Matcher.quoteReplacement(replacement.apply(use)) + "}"
                        : "$0");
    }

    private static boolean hasDefault(MatchResult use) {
        return use.group(3) != null && !use.group(3).isEmpty();
    }

    /** Gives the values of the variables that the text uses. */
    List<String> usedIn(String text) {
        return USE.matcher(text)
                .results()
                .flatMap(use -> Stream.ofNullable(values.get(use.group(2))))
                .toList();
    }
}
