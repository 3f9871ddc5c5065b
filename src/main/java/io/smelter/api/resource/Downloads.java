package io.smelter.api.resource;

import io.smelter.app.Exports;
import io.smelter.error.RequestException;
import io.smelter.project.Format;
import io.smelter.sql.Names;
import jakarta.ws.rs.core.HttpHeaders;
import jakarta.ws.rs.core.MediaType;
import jakarta.ws.rs.core.Response;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Serves lists as CSV or Parquet files. */
final class Downloads {
    static final String CSV = "text/csv";
    static final String PARQUET = "application/vnd.apache.parquet";

    private static final List<String> NAMES = List.of("json", "csv", "parquet");

    private Downloads() {}

    /** Picks the file format by {@code ?format}, or else by {@code Accept}. An empty result means a page of JSON. */
    static Optional<Format> requestedFormat(@Nullable String name, HttpHeaders headers, boolean paged) {
        if (name != null && !Names.contains(NAMES, name)) {
            throw RequestException.invalid("Unknown format '" + name + "'." + Names.hint(name, NAMES));
        }
        Optional<Format> format =
                (name != null ? Format.ofFileName("." + name) : accepted(headers)).filter(Exports.FORMATS::contains);
        if (format.isPresent() && paged) {
            throw RequestException.invalid("CSV and Parquet hold all the rows. Remove 'offset' and 'limit'.");
        }
        return format;
    }

    private static Optional<Format> accepted(HttpHeaders headers) {
        return headers.getAcceptableMediaTypes().stream()
                .flatMap(type -> Stream.of(MediaType.APPLICATION_JSON, CSV, PARQUET)
                        .filter(offered -> type.isCompatible(MediaType.valueOf(offered))))
                .findFirst()
                .flatMap(Format::ofMediaType);
    }

    static Response of(Exports.Export export, Format format) {
        return Response.ok(export.content(), format == Format.CSV ? CSV + ";charset=UTF-8" : PARQUET)
                .header(HttpHeaders.CONTENT_LENGTH, export.size())
                .header(
                        HttpHeaders.CONTENT_DISPOSITION,
                        "attachment; filename=\"" + export.name().replaceAll("[^\\w.-]", "_") + "\"")
                .build();
    }
}
