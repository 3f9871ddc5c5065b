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

    /** Empty if the text is no URL, with or without a {@code NAME=} before it. */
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

    /** The variable that the entry reads its secret from, if it has one. */
    private Optional<String> secret() {
        if (url.harmless().isEmpty()) {
            return Optional.of(variable("_URL"));
        }
        return Optional.of(variable("_PASSWORD"))
                .filter(variable -> url.hasPassword() || environment.containsKey(variable));
    }

    /** Its line under {@code connections}. */
    String yaml() {
        Map<String, String> entry = new LinkedHashMap<>();
        entry.put("url", url.harmless().map(YamlText::value).orElseGet(() -> reference("_URL")));
        if (connection().password() != null
                || (url.hasPassword() && url.harmless().isPresent())) {
            entry.put("password", reference("_PASSWORD"));
        }
        return YamlText.key(name) + ": " + YamlText.map(entry);
    }

    private String reference(String suffix) {
        return "\"${" + variable(suffix) + "}\"";
    }

    /** What has to be done before the project can use it. */
    Optional<String> chore() {
        return secret().filter(variable -> !environment.containsKey(variable))
                .map(variable -> "No secret was written down. Before you go on, set the variable " + variable
                        + " to the " + (url.harmless().isEmpty() ? "connection's URL." : "password."));
    }
}
