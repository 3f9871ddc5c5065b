package io.smelter.project.read;

import io.smelter.project.Durations;
import io.smelter.project.Settings;
import io.smelter.project.Source;
import io.smelter.project.UserSql;
import io.smelter.project.yaml.Setting;
import io.smelter.sql.Names;
import io.smelter.sql.SqlText;
import io.smelter.sql.SqlType;
import io.smelter.sql.Values;
import java.nio.file.FileSystems;
import java.time.LocalDate;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.PatternSyntaxException;
import java.util.stream.Stream;

/** Reads {@code source:}. */
final class SourceReader {

    private static final List<String> DATABASE_KEYS = List.of("connection", "table", "query");

    private static final String PUSH = "push";

    private SourceReader() {}

    static Source read(Setting table, Settings settings) {
        Setting source = table.get("source").required("{file: orders.csv}");
        if (!source.isMap() && source.text().filter(PUSH::equalsIgnoreCase).isPresent()) {
            return new Source.Push(source.place(), FileOptionsReader.read(source.absent(), table));
        }
        if (source.get(PUSH).isPresent()) {
            source.allowing(withFileOptions(List.of(PUSH))).get(PUSH).oneOf("true");
            return new Source.Push(source.place(), FileOptionsReader.read(source, table));
        }
        if (source.get("url").isPresent()) {
            return UrlReader.read(source.allowing(withFileOptions(UrlReader.KEYS)), table, settings);
        }
        if (source.get("calendar").isPresent()) {
            return calendar(source.allowing("calendar").get("calendar"));
        }
        if (DATABASE_KEYS.stream().anyMatch(key -> source.get(key).isPresent())) {
            return database(source.allowing(DATABASE_KEYS), settings);
        }
        return file(
                source.allowing(Stream.of(
                                List.of("file", "ready", "late_files", "url", PUSH, "calendar"),
                                FileOptionsReader.KEYS,
                                DATABASE_KEYS)
                        .flatMap(List::stream)
                        .toList()),
                table);
    }

    private static List<String> withFileOptions(List<String> keys) {
        return Stream.concat(keys.stream(), FileOptionsReader.KEYS.stream()).toList();
    }

    private static Source calendar(Setting range) {
        range.allowing("from", "to");
        Function<String, Optional<LocalDate>> day =
                key -> range.get(key).required("2020-01-01").as(text -> (LocalDate) Values.parse(SqlType.DATE, text));
        Optional<LocalDate> from = day.apply("from");
        Optional<LocalDate> to = day.apply("to");
        if (from.isPresent()
                && to.isPresent()
                && (to.get().isBefore(from.get())
                        || from.get().getYear() < 1000
                        || to.get().getYear() > 9999)) {
            range.problem("A calendar runs from an earlier day to a later one, within the years 1000 to 9999.");
        }
        return new Source.Calendar(from.orElse(LocalDate.EPOCH), to.orElse(LocalDate.EPOCH));
    }

    private static Source database(Setting source, Settings settings) {
        Settings.Connection connection = source.get("connection")
                .required("erp")
                .as(name -> settings.connections().stream()
                        .filter(candidate -> candidate.name().equalsIgnoreCase(name))
                        .findFirst()
                        .orElseThrow(() -> new IllegalArgumentException(
                                "Unknown connection '" + name + "'. Declare it under 'connections' in smelter.yaml."
                                        + Names.hint(
                                                name,
                                                settings.connections().stream()
                                                        .map(Settings.Connection::name)
                                                        .toList()))))
                .orElse(new Settings.Connection("", "", null, null, 1));
        boolean isQuery = source.get("query").isPresent();
        if (isQuery == source.get("table").isPresent()) {
            source.problem("A database source has either 'table' or 'query'. Give exactly one.");
        }
        UserSql sql = source.get(isQuery ? "query" : "table")
                .sql(connection.engine())
                .orElse(new UserSql(new SqlText("", connection.engine()), source.place()));
        return new Source.Database(connection, sql, isQuery);
    }

    private static Source file(Setting source, Setting table) {
        Setting glob = source.isMap() ? source.get("file").required("orders/*.csv") : source.get("file");
        return new Source.File(
                glob.place(),
                glob.as(SourceReader::glob).orElse(""),
                ready(source.get("ready")),
                source.get("late_files").oneOf("load").isPresent(),
                FileOptionsReader.read(source, table));
    }

    private static Source.Ready ready(Setting ready) {
        ready.allowing("age", "marker");
        if (ready.isMap()
                && !ready.get("age").isPresent()
                && !ready.get("marker").isPresent()) {
            ready.problem("'ready' needs an age or a marker, as in {age: 5m} or {marker: \"{file}.done\"}.");
        }
        return new Source.Ready(
                ready.get("age").as(Durations::parse).orElse(null),
                ready.get("marker").as(SourceReader::marker).orElse(null));
    }

    private static String marker(String text) {
        if (!text.replace(Source.Ready.FILE, "").matches("[^/\\\\{}*?\\x00]+") || text.matches("\\.+")) {
            throw new IllegalArgumentException(
                    "A marker is the name of a file in the same folder, such as \"{file}.done\" or _SUCCESS.");
        }
        return text;
    }

    private static String glob(String text) {
        String glob = text.replace('\\', '/');
        if (glob.matches("(/|[A-Za-z]:/).*") || List.of(glob.split("/", -1)).contains("..")) {
            throw new IllegalArgumentException("'" + text
                    + "' leaves the data folder. Write the path from there, and name the folder with --data.");
        }
        try {
            FileSystems.getDefault().getPathMatcher("glob:" + glob);
        } catch (PatternSyntaxException e) {
            throw new IllegalArgumentException("'" + text + "' is not a file pattern: " + e.getDescription() + ".", e);
        }
        return glob.replaceAll("(?<![^/])\\./", "");
    }
}
