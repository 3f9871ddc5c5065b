package io.smelter.project;

import static io.smelter.sql.Names.fold;
import static java.util.stream.Collectors.joining;

import io.smelter.error.Place;
import io.smelter.sql.Engine;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** What {@code smelter.yaml} says. */
public record Settings(
        List<String> layers,
        List<Connection> connections,
        List<Param> params,
        List<Group> groups,
        List<Schedule> schedules,
        List<Webhook> webhooks,
        Duration keepRuns) {

    /** Tables that load in one transaction. */
    public record Group(String name, Place place, List<Table.Reference> members) {}

    /**
     * A database to read from.
     *
     * @param maxParallel how many loads may read it at once
     */
    public record Connection(
            String name,
            String url,
            @Nullable String user,
            @Nullable String password,
            int maxParallel) {

        /** Gives the engine whose lexer reads this connection's SQL. Only T-SQL is lexed differently from the rest. */
        public Engine engine() {
            return fold(url).contains(":sqlserver:")
                    ? Engine.SQLSERVER
                    : fold(url).startsWith("jdbc:postgresql:") ? Engine.POSTGRES : Engine.DUCKDB;
        }

        /** Identifies the database, without credentials or options. */
        public String location() {
            Matcher database =
                    Pattern.compile("(?i);\\s*database(name)?\\s*=[^;]*").matcher(url);
            return Secrets.withoutSettings(url) + (database.find() ? database.group() : "");
        }

        /** Gives the location, with the other settings by which drivers choose a server or a schema. */
        public String address() {
            return location()
                    + Pattern.compile(
                                    "(?i)(?<=[;?&])\\s*(server(name)?|instancename|host|port(number)?|db|catalog|(current)?schema|search_?path)\\s*=[^;&]*")
                            .matcher(url)
                            .results()
                            .map(setting -> ";" + setting.group().strip())
                            .sorted()
                            .collect(joining());
        }

        @Override
        public String toString() {
            return name;
        }
    }

    public Optional<Param> param(String name) {
        return params.stream()
                .filter(param -> param.name().equalsIgnoreCase(name))
                .findFirst();
    }

    public List<String> paramNames() {
        return params.stream().map(Param::name).toList();
    }
}
