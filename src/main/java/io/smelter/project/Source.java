package io.smelter.project;

import io.smelter.error.Place;
import java.time.Duration;
import java.time.LocalDate;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Where a table's rows come from. */
public sealed interface Source {

    /** Gives its name in plans and in the API. */
    String kind();

    /** Gives what a load may rely on about it. */
    Set<SourceTrait> traits();

    /** Gives the SQL that selects its rows in the warehouse, if that is where they come from. */
    default Optional<UserSql> warehouseQuery() {
        return Optional.empty();
    }

    /** Gives the connection that it is read through, which limits how many loads may read at once. */
    default Optional<Settings.Connection> sharedConnection() {
        return Optional.empty();
    }

    /** SQL that runs in the warehouse. */
    record Model(UserSql sql) implements Source {
        @Override
        public String kind() {
            return "model";
        }

        @Override
        public Set<SourceTrait> traits() {
            return Set.of(SourceTrait.IN_WAREHOUSE, SourceTrait.REPRODUCIBLE, SourceTrait.SHOWS_CHANGES);
        }

        @Override
        public Optional<UserSql> warehouseQuery() {
            return Optional.of(sql);
        }
    }

    /** Rows that come as files. The same readers parse them, wherever they are from. */
    sealed interface Files extends Source {
        /** Gives the place of the {@code source} key in the definition. */
        Place place();

        FileOptions options();
    }

    /**
     * Files below the data folder.
     *
     * @param loadsLateFiles whether a file may overwrite the rows of one that has a later name and is gone
     */
    record File(Place place, String glob, Ready ready, boolean loadsLateFiles, FileOptions options) implements Files {
        @Override
        public String kind() {
            return "file";
        }

        @Override
        public Set<SourceTrait> traits() {
            return Set.of(
                    SourceTrait.DELIVERIES,
                    SourceTrait.INFERRED_TYPES,
                    SourceTrait.READ_WHOLE,
                    SourceTrait.LISTS_FILES,
                    SourceTrait.SHOWS_CHANGES);
        }
    }

    /**
     * The conditions under which a file counts as completely written.
     *
     * @param age how long it must have been left unmodified
     * @param marker the name of a file that must be beside it, with {@link #FILE} for its own name
     */
    record Ready(@Nullable Duration age, @Nullable String marker) {
        public static final String FILE = "{file}";
    }

    /** The body of a request to Smelter. */
    record Push(Place place, FileOptions options) implements Files {
        @Override
        public String kind() {
            return "push";
        }

        @Override
        public Set<SourceTrait> traits() {
            return Set.of(
                    SourceTrait.DELIVERIES,
                    SourceTrait.INFERRED_TYPES,
                    SourceTrait.READ_WHOLE,
                    SourceTrait.PUSHED,
                    SourceTrait.SHOWS_CHANGES);
        }
    }

    /**
     * Pages over HTTP.
     *
     * @param body present if the method is POST
     * @param secrets the parts of the request that no other origin may be sent
     * @param more where each page says whether another follows
     * @param timeout how long the server may be silent
     */
    record Url(
            Place place,
            UrlTemplate url,
            @Nullable BodyTemplate body,
            Map<String, String> headers,
            @Nullable Auth auth,
            Set<String> secrets,
            Paging paging,
            @Nullable JsonPath more,
            @Nullable Integer pageSize,
            Duration timeout,
            FileOptions options)
            implements Files {

        /** A shorter value would turn up in links by chance. */
        public static final int SHORTEST_SECRET = 6;

        @Override
        public String kind() {
            return "url";
        }

        @Override
        public Set<SourceTrait> traits() {
            return Set.of(
                    SourceTrait.DELIVERIES,
                    SourceTrait.INFERRED_TYPES,
                    placeholders().anyMatch(UrlTemplate.Placeholder::isWatermark)
                            ? SourceTrait.OPAQUE_FILTER
                            : SourceTrait.READ_WHOLE);
        }

        /** Gives the placeholders of the URL and the body, less the paging's. */
        public Stream<UrlTemplate.Placeholder> placeholders() {
            return Stream.concat(
                    url.placeholders().stream(),
                    Stream.ofNullable(body)
                            .flatMap(text -> text.placeholders().stream())
                            .filter(place -> !isPagingValue(place)));
        }

        /** Says whether a placeholder of the body stands for the page's number, offset or token. */
        public boolean isPagingValue(UrlTemplate.Placeholder placeholder) {
            return paging instanceof Paging.ByParam byParam && byParam.fills(placeholder.name());
        }

        public boolean isPageSize(String placeholder) {
            return pageSize != null && placeholder.equalsIgnoreCase(UrlTemplate.SIZE);
        }

        /** Removes the secrets from a text, and any header value that is long enough to be one. */
        public String redact(String text) {
            return Stream.concat(
                            secrets.stream(),
                            headers.values().stream().filter(value -> value.length() >= SHORTEST_SECRET))
                    .sorted(Comparator.comparing(String::length).reversed())
                    .reduce(text, (shown, secret) -> shown.replace(secret, "***"));
        }

        /** Gives the names of the params in the URL and the body. */
        public List<String> params() {
            return placeholders()
                    .filter(place -> !place.isWatermark() && !isPageSize(place.name()))
                    .map(UrlTemplate.Placeholder::name)
                    .toList();
        }

        @Override
        public String toString() {
            return "the URL at " + place;
        }
    }

    /**
     * Another database.
     *
     * @param sql a query, or a table's name as that database writes it
     */
    record Database(Settings.Connection connection, UserSql sql, boolean isQuery) implements Source {
        /** The param that stands for the lowest cursor value that a load wants. */
        public static final String WATERMARK = "watermark";

        @Override
        public String kind() {
            return "database";
        }

        @Override
        public Set<SourceTrait> traits() {
            return isProcedure()
                    ? Set.of(SourceTrait.CURRENT_STATE, SourceTrait.OPAQUE_FILTER)
                    : Set.of(SourceTrait.CURRENT_STATE);
        }

        @Override
        public Optional<Settings.Connection> sharedConnection() {
            return Optional.of(connection);
        }

        public boolean isProcedure() {
            return isQuery && !sql.text().isQuery();
        }
    }

    /** One row for each day, both ends included. */
    record Calendar(LocalDate from, LocalDate to) implements Source {
        public static final String DATE = "date";
        public static final String DATE_KEY = "date_key";

        @Override
        public String kind() {
            return "calendar";
        }

        @Override
        public Set<SourceTrait> traits() {
            return Set.of(SourceTrait.REPRODUCIBLE, SourceTrait.KEYED_BY_DAY, SourceTrait.SHOWS_CHANGES);
        }
    }
}
