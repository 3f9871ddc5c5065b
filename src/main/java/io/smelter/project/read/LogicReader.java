package io.smelter.project.read;

import static java.util.stream.Collectors.joining;

import io.smelter.project.Secrets;
import io.smelter.project.Source;
import io.smelter.project.Table;
import io.smelter.project.Write;
import io.smelter.project.yaml.Setting;
import java.util.List;
import java.util.function.UnaryOperator;

/** Extracts the part of a definition that decides its rows, so that a change to it can be detected. */
final class LogicReader {
    private static final List<String> KEYS = List.of(
            "source",
            "write",
            "columns",
            "key",
            "latest_by",
            "where",
            "reject_when",
            "deleted_when",
            "missing",
            "deletes",
            "scd",
            "changed_at",
            "compare",
            "lookups",
            "within");

    private LogicReader() {}

    static Table.Logic read(Setting root, Source source, Write write) {
        String origin = source instanceof Source.Model model
                ? model.sql().text().essence()
                : source instanceof Source.Database database
                        ? database.connection().location()
                        : "";
        String written = keys(root, write, UnaryOperator.identity()) + origin;
        // A new key or password changes no row, and a hash of one would let anyone try guesses.
        String text = source instanceof Source.Url
                ? keys(root, write, Secrets::withoutCredentials)
                : write instanceof Write.Script ? Secrets.hideInSql(written) : written;
        return new Table.Logic(
                text, written, root.get("on_change").oneOf("keep").isEmpty());
    }

    private static String keys(Setting root, Write write, UnaryOperator<String> url) {
        return KEYS.stream()
                .map(root::get)
                .filter(Setting::isPresent)
                // A window's 'missing' is left out: changing it would cause a full read, whose range is the whole
                // table.
                .filter(entry -> !entry.key().equals("missing") || !(write instanceof Write.Window))
                // 'compare: exact' is left out, because keys are compared exactly without it too.
                .filter(entry -> !entry.key().equals("compare")
                        || !normalized(entry, url).contains("exact"))
                .map(entry -> entry.key() + normalized(entry, url))
                .collect(joining());
    }

    /** Gives the value without its layout, descriptions, credentials, {@code ready} and {@code late_files}. */
    private static String normalized(Setting value, UnaryOperator<String> url) {
        if (value.isMap()) {
            return value.entries().stream()
                    .filter(entry ->
                            !entry.key().equals("description") || value.key().equals("columns"))
                    .filter(entry -> !List.of("ready", "late_files", "auth").contains(entry.key())
                            || !value.key().equals("source"))
                    .filter(entry -> !value.key().equals("headers") || !Secrets.isCredentialHeader(entry.key()))
                    .map(entry -> entry.key() + ":"
                            + (entry.key().equals("body") && value.key().equals("source")
                                    ? (entry.isOversized() ? "" : body(entry))
                                    : normalized(entry, url)))
                    .collect(joining(",", "{", "}"));
        }
        if (value.isList()) {
            return value.items().stream().map(item -> normalized(item, url)).collect(joining(",", "[", "]"));
        }
        String text = value.text().orElse("").strip();
        return "'" + (value.key().equals("url") ? url.apply(text) : text) + "'";
    }

    /** Gives a request's body without its credentials. */
    private static String body(Setting value) {
        if (value.isMap() || value.isList()) {
            return (value.isMap() ? value.entries() : value.items())
                    .stream().map(part -> part.key() + ":" + body(part)).collect(joining(",", "{", "}"));
        }
        return Secrets.isCredentialName(value.key())
                ? ""
                : "'" + Secrets.withoutCredentialsInBody(value.textWithoutCredentials()) + "'";
    }
}
