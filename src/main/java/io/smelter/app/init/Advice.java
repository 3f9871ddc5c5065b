package io.smelter.app.init;

import static java.util.stream.Collectors.joining;

import io.smelter.error.Problem;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;

/** Rewords a reader's advice, which speaks of a definition's keys, as the options of {@code init}. */
final class Advice {

    private static final Pattern SETTING = Pattern.compile(
            "\\b(format|encoding|quote|escape|header|short_rows|records): ('[^']+'|\"[^\"]+\"|[\\w/:-]*\\w)");
    private static final Pattern KEY = Pattern.compile("[Ss]et '(format|encoding|delimiter|sheet|selector|records)'");

    private static final Pattern SEPARATORS = Pattern.compile("\"((?!\\\\x)[^\" ]+)\"(?=.* separate the fields)");

    private Advice() {}

    static String of(Problem problem) {
        String message = problem.message();
        List<String> options = new ArrayList<>();
        SETTING.matcher(message)
                .results()
                .forEach(setting -> options.add("--source " + setting.group(1) + "=" + setting.group(2)));
        SEPARATORS
                .matcher(message)
                .results()
                .forEach(mark -> options.add("--source delimiter='" + mark.group(1) + "'"));
        KEY.matcher(message)
                .results()
                .filter(key -> options.stream().noneMatch(option -> option.contains(key.group(1) + "=")))
                .forEach(key -> options.add("--source " + key.group(1) + "=VALUE"));
        if (message.contains("names under 'columns'")) {
            options.add("--columns NAME,NAME");
        }
        return problem
                + (options.isEmpty()
                        ? ""
                        : " For init on this file, that is "
                                + options.stream().distinct().collect(joining(" or ")) + ".");
    }
}
