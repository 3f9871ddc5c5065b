package io.smelter.source.web;

import static io.smelter.error.Message.safe;
import static io.smelter.sql.Names.fold;
import static java.util.Objects.requireNonNull;

import io.smelter.error.ErrorCode;
import io.smelter.error.Failure;
import io.smelter.error.Message;
import io.smelter.project.BodyTemplate;
import io.smelter.project.BodyTemplate.Value;
import io.smelter.project.ColumnRule;
import io.smelter.project.Extract;
import io.smelter.project.Paging;
import io.smelter.project.Source;
import io.smelter.project.UrlTemplate.Placeholder;
import io.smelter.source.Bounds;
import io.smelter.source.ReadRequest;
import io.smelter.sql.SqlType;
import io.smelter.sql.TypedValue;
import java.net.URI;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Fills in the URL and the body of a load's requests. The paging's value goes into the body if that has a placeholder
 * for it, and else into the URL's query.
 */
final class PageRequests {
    private final Source.Url source;
    private final ReadRequest request;
    private final Map<String, TypedValue> params;
    private final URI url;

    PageRequests(Source.Url source, ReadRequest request, Map<String, TypedValue> params) {
        this.source = source;
        this.request = request;
        this.params = params;
        this.url = source.url().fill(placeholder -> value(placeholder).text());
    }

    /** Gives the URL as the definition has it, before any paging. */
    URI url() {
        return url;
    }

    PageRequest first() {
        return isCounter() ? at(start()) : request(statedStart().map(text -> new Value(text, true)));
    }

    /** Gives the request for a page number or an offset. */
    PageRequest at(long counter) {
        return at(new Value(String.valueOf(counter), true));
    }

    PageRequest at(Value position) {
        PageRequest page = request(Optional.of(position));
        return pagingInBody().isPresent() ? page : page.to(Urls.with(url, param(), position.text()));
    }

    private PageRequest request(Optional<Value> position) {
        BodyTemplate body = source.body();
        return new PageRequest(
                url,
                body == null
                        ? null
                        : body.fill(place -> source.isPagingValue(place) ? position : Optional.of(value(place))));
    }

    boolean isCounter() {
        return source.paging() instanceof Paging.Numbered || source.paging() instanceof Paging.Offset;
    }

    /** Gives the first page's number or offset. */
    long start() {
        String start = statedStart().orElse(source.paging() instanceof Paging.Numbered ? "1" : "0");
        if (!start.matches("\\d{1,15}")) {
            throw new Failure(
                    ErrorCode.PAGING_ERROR,
                    "The request's '{}' is where paging starts, so it must be a whole number.",
                    safe(param()));
        }
        return Long.parseLong(start);
    }

    Optional<String> statedStart() {
        if (!(source.paging() instanceof Paging.ByParam paging)) {
            return Optional.empty();
        }
        return pagingInBody().isPresent()
                ? pagingInBody().map(Placeholder::start)
                : Urls.parameter(url, paging.param());
    }

    /** Tells the user how to state the first page's number. */
    Message howToStartAt(int number) {
        return pagingInBody()
                .map(place -> Message.of("{} in 'body'", safe("{" + place.name() + ":" + number + "}")))
                .orElseGet(() -> Message.of("{}={} in 'url'", safe(param()), number));
    }

    private String param() {
        return ((Paging.ByParam) source.paging()).param();
    }

    private Optional<Placeholder> pagingInBody() {
        return Stream.ofNullable(source.body())
                .flatMap(body -> body.placeholders().stream())
                .filter(source::isPagingValue)
                .findFirst();
    }

    private Value value(Placeholder placeholder) {
        if (placeholder.isWatermark()) {
            return watermark(placeholder.start());
        }
        return source.isPageSize(placeholder.name())
                ? new Value(String.valueOf(source.pageSize()), true)
                : Value.of(requireNonNull(params.get(fold(placeholder.name()))));
    }

    /** Gives a value just below the range, since an API's "since" may mean "after". Earlier rows are filtered out later. */
    private Value watermark(@Nullable String start) {
        Extract.Cursor cursor = (Extract.Cursor) request.table().extract();
        SqlType type = request.table()
                .rules()
                .column(cursor.column())
                .map(ColumnRule::type)
                .orElseThrow();
        if (!Bounds.canBeCursor(type)) {
            throw Bounds.notACursor(cursor, type);
        }
        Bounds bounds = Bounds.of(request.range(), cursor, type);
        return new Value(
                start != null && bounds.lower().isEmpty()
                        ? start
                        : bounds.justBelow(type).toString(),
                type.isNumber());
    }
}
