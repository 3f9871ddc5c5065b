package io.smelter.api;

import io.smelter.api.resource.RunBody;
import io.smelter.error.RequestException;
import io.smelter.sql.Names;
import jakarta.ws.rs.QueryParam;
import jakarta.ws.rs.container.ResourceInfo;
import jakarta.ws.rs.core.UriInfo;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.jboss.resteasy.reactive.server.ServerRequestFilter;

/** Refuses the query parameters that an endpoint would ignore: a misspelt {@code ?wait} must not look like success. */
final class StrictQueries {

    @ServerRequestFilter
    void refuseWhatWouldBeIgnored(ResourceInfo endpoint, UriInfo uri) {
        List<String> known = Arrays.stream(endpoint.getResourceMethod().getParameters())
                .flatMap(parameter -> Stream.ofNullable(parameter.getAnnotation(QueryParam.class)))
                .map(QueryParam::value)
                .toList();
        uri.getQueryParameters().forEach((name, values) -> {
            if (!known.contains(name)) {
                throw RequestException.invalid("Unknown query parameter '" + name + "'." + hint(name, known));
            }
            if (values.size() != 1 || values.get(0).isBlank()) {
                throw RequestException.invalid("The query parameter '" + name + "' takes exactly one value.");
            }
        });
    }

    private static String hint(String name, List<String> known) {
        if (RunBody.fields().contains(name)) {
            return " A run's options go in a JSON body.";
        }
        return known.isEmpty() ? " This endpoint takes none." : Names.hint(name, known);
    }
}
