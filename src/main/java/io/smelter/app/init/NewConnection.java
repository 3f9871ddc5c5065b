package io.smelter.app.init;

import io.smelter.project.Settings;
import io.smelter.project.yaml.YamlText;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A connection that is given by its URL, and has yet to be written into {@code smelter.yaml}. */
record NewConnection(String name, JdbcUrl url, Map<String, String> environment) {

    private static final Pattern NAMED_URL = Pattern.compile("(?si)(?:([a-z_]\\w*)=)?(jdbc:.+)");

    /** Parses {@code URL} or {@code NAME=URL}. Any other text gives nothing. */
    static Optional<NewConnection> parse(String text, Map<String, String> environment) {
        Matcher parts = NAMED_URL.matcher(text);
        return parts.matches()
                ? Optional.of(new NewConnection(
                        Objects.requireNonNullElse(parts.group(1), "source"), new JdbcUrl(parts.group(2)), environment))
                : Optional.empty();
    }

    private String variable(String suffix) {
        return name.toUpperCase(Locale.ROOT) + suffix;
    }

    Settings.Connection connection() {
        String password = url.hasPassword() ? null : environment.get(variable("_PASSWORD"));
        return new Settings.Connection(name, url.text(), null, password, 1);
    }

    /** Gives the variable that the connection reads its secret from, if it has one. */
    private Optional<String> secret() {
        if (url.ifSafeToShow().isEmpty()) {
            return Optional.of(variable("_URL"));
        }
        return Optional.of(variable("_PASSWORD"))
                .filter(variable -> url.hasPassword() || environment.containsKey(variable));
    }

    /** Gives the connection's line under {@code connections}. */
    String yaml() {
        Map<String, String> entry = new LinkedHashMap<>();
        entry.put("url", url.ifSafeToShow().map(YamlText::value).orElseGet(() -> reference("_URL")));
        if (connection().password() != null
                || (url.hasPassword() && url.ifSafeToShow().isPresent())) {
            entry.put("password", reference("_PASSWORD"));
        }
        return YamlText.key(name) + ": " + YamlText.map(entry);
    }

    private String reference(String suffix) {
        return "\"${" + variable(suffix) + "}\"";
    }

    /** Gives a note on the variable that the user must set before the project can connect, if there is one. */
    Optional<String> setupNote() {
        return secret().filter(variable -> !environment.containsKey(variable))
                .map(variable -> "No secret was written to the project. Before you go on, set the variable " + variable
                        + " to the " + (url.ifSafeToShow().isEmpty() ? "connection's URL." : "password."));
    }
}
