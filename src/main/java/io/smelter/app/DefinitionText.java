package io.smelter.app;

import io.smelter.project.Source;
import io.smelter.project.Table;
import java.util.Comparator;
import java.util.Set;
import java.util.regex.Pattern;

/** A definition as it may be shown: line for line as its file, less the secrets that were written into it. */
final class DefinitionText {
    private static final String HIDDEN = "***";

    /** As in {@code create login … with password = '…'}, and in the connection string of {@code openrowset}. */
    private static final Pattern PASSWORD_IN_SQL = Pattern.compile(
            "(?i)(\\b(?:password|pwd|secret)(?: *= *N?'(?=.*')|=(?![$@'\"])))(?:(?<=')(?:[^'\\n]|'')++|[^;'\"\\s]++)");

    private DefinitionText() {}

    static String withoutSecrets(Table table) {
        Set<String> secrets = table.source() instanceof Source.Url url ? url.secrets() : Set.of();
        return secrets.stream()
                .sorted(Comparator.comparing(String::length).reversed())
                .reduce(
                        PASSWORD_IN_SQL.matcher(table.definition()).replaceAll("$1" + HIDDEN),
                        (text, secret) -> text.replace(secret, HIDDEN));
    }
}
