package io.smelter.project.read;

import io.smelter.project.Durations;
import io.smelter.project.Param;
import io.smelter.project.ProjectFiles;
import io.smelter.project.Settings;
import io.smelter.project.Source;
import io.smelter.project.Table;
import io.smelter.project.graph.Project;
import io.smelter.project.yaml.Setting;
import io.smelter.sql.Names;
import io.smelter.sql.SqlType;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Reads {@code smelter.yaml}. */
final class SettingsReader {
    private static final List<String> DEFAULT_LAYERS = List.of("bronze", "silver", "gold");
    private static final Duration DEFAULT_KEEP_RUNS = Duration.ofDays(90);
    private static final String IDENTIFIER = "[\\p{L}_][\\p{L}\\d_]*";

    private SettingsReader() {}

    static Settings read(Setting root) {
        root.allowing("layers", "connections", "params", "groups", "schedules", "notify", "keep_runs");
        return new Settings(
                layers(root),
                root.get("connections").entries().stream()
                        .map(SettingsReader::connection)
                        .toList(),
                root.get("params").entries().stream().map(SettingsReader::param).toList(),
                root.get("groups").entries().stream().map(SettingsReader::group).toList(),
                root.get("schedules").entries().stream()
                        .flatMap(entry -> ScheduleReader.read(entry).stream())
                        .toList(),
                root.get("notify").items().stream()
                        .flatMap(entry -> WebhookReader.read(entry).stream())
                        .toList(),
                keepRuns(root));
    }

    static Duration keepRuns(Setting root) {
        return root.get("keep_runs").as(Durations::positive).orElse(DEFAULT_KEEP_RUNS);
    }

    static List<String> layers(Setting root) {
        if (!root.get("layers").isPresent()) {
            return DEFAULT_LAYERS;
        }
        List<String> layers = new ArrayList<>();
        for (Setting item : root.get("layers").items()) {
            item.matching("[\\p{L}\\d_-]+", "folder names made of letters, digits, _ and -")
                    .ifPresent(layer -> {
                        if (Names.contains(List.of(Project.CONTROL_SCHEMA, ProjectFiles.ROUTINES), layer)) {
                            item.problem("'" + layer + "' is reserved, and cannot be a layer. Choose another name.");
                        } else if (Names.contains(layers, layer)) {
                            item.problem("The layer '" + layer + "' is listed twice. Remove one.");
                        } else {
                            layers.add(layer);
                        }
                    });
        }
        return List.copyOf(layers);
    }

    private static Settings.Connection connection(Setting entry) {
        entry.allowing("url", "user", "password", "max_parallel");
        Optional<String> url =
                entry.get("url").required("\"jdbc:postgresql://host/database\"").text();
        // The URL may hold a password, so it is not quoted back.
        if (url.filter(text -> !text.startsWith("jdbc:")).isPresent()) {
            entry.get("url").problem("'url' is a JDBC URL, such as jdbc:postgresql://host/database.");
        }
        return new Settings.Connection(
                entry.key(),
                url.orElse(""),
                entry.get("user").text().orElse(null),
                entry.get("password").text().orElse(null),
                entry.get("max_parallel")
                        .matching("[1-9]\\d{0,3}", "a number from 1 to 9999")
                        .map(Integer::parseInt)
                        .orElse(Integer.MAX_VALUE));
    }

    private static Param param(Setting entry) {
        if (entry.key().equalsIgnoreCase(Source.Database.WATERMARK)) {
            entry.problem("@watermark is reserved. Give the param another name.");
        }
        if (!entry.key().matches(IDENTIFIER)) {
            entry.problem("A param's name is made of letters, digits and _. Rename '" + entry.key() + "'.");
        }
        if (!entry.isMap()) {
            return new Param(
                    entry.key(), entry.required("date").as(SqlType::parse).orElse(SqlType.TEXT), null);
        }
        entry.allowing("type", "default");
        SqlType type = entry.get("type").as(SqlType::parse).orElse(SqlType.TEXT);
        Param param = new Param(entry.key(), type, entry.get("default").text().orElse(null));
        entry.get("default").as(text -> param.value(text, Instant.EPOCH));
        return param;
    }

    private static Settings.Group group(Setting entry) {
        return new Settings.Group(entry.key(), entry.place(), references(entry.required("[gold.dim, gold.fact]")));
    }

    static List<Table.Reference> references(Setting list) {
        return list.values().stream()
                .flatMap(item -> item.tableName().map(name -> new Table.Reference(name, item.place())).stream())
                .toList();
    }
}
