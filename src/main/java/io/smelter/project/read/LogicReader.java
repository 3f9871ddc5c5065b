package io.smelter.project.read;

import static java.util.stream.Collectors.joining;

import io.smelter.project.Secrets;
import io.smelter.project.Source;
import io.smelter.project.Table;
import io.smelter.project.Write;
import io.smelter.project.yaml.Setting;
import java.util.List;
import java.util.function.UnaryOperator;

/** Sums up the part of a definition that decides its rows, so that a change of it can be told. */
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
            "lookups");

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
                // A window's answer about its range must not bring on a full read, whose range is everything.
                .filter(entry -> !entry.key().equals("missing") || !(write instanceof Write.Window))
                // Keys are compared exactly without it too.
                .filter(entry ->
                        !entry.key().equals("compare") || !essence(entry, url).contains("exact"))
                .map(entry -> entry.key() + essence(entry, url))
                .collect(joining());
    }

    /** The value without its layout, descriptions, credentials and waits for files. */
    private static String essence(Setting value, UnaryOperator<String> url) {
        if (value.isMap()) {
            return value.entries().stream()
                    .filter(entry ->
                            !entry.key().equals("description") || value.key().equals("columns"))
                    .filter(entry -> !List.of("ready", "late_files").contains(entry.key())
                            || !value.key().equals("source"))
                    .filter(entry -> !value.key().equals("headers") || !Secrets.isCredentialHeader(entry.key()))
                    .map(entry -> entry.key() + ":" + essence(entry, url))
                    .collect(joining(",", "{", "}"));
        }
        if (value.isList()) {
            return value.items().stream().map(item -> essence(item, url)).collect(joining(",", "[", "]"));
        }
        String text = value.text().orElse("").strip();
        return "'" + (value.key().equals("url") ? url.apply(text) : text) + "'";
    }
}
