package io.smelter.source.web;

import static io.smelter.error.Message.safe;
import static io.smelter.sql.Names.fold;
import static java.util.Objects.requireNonNull;

import io.smelter.error.ErrorCode;
import io.smelter.error.Failure;
import io.smelter.project.ColumnRule;
import io.smelter.project.Extract;
import io.smelter.project.Paging;
import io.smelter.project.Source;
import io.smelter.project.UrlTemplate;
import io.smelter.source.Bounds;
import io.smelter.source.ReadRequest;
import io.smelter.sql.SqlType;
import io.smelter.sql.TypedValue;
import java.net.URI;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Fills in the URL of a load's first page. */
record FirstUrl(Source.Url source, ReadRequest request, Map<String, TypedValue> params) {

    URI get() {
        URI url = source.url().fill(this::value);
        if (source.paging() instanceof Paging.Numbered pages) {
            return startingAt(url, pages.param(), "1");
        }
        return source.paging() instanceof Paging.Offset offset ? startingAt(url, offset.param(), "0") : url;
    }

    private static URI startingAt(URI url, String param, String defaultStart) {
        String start = Urls.parameter(url, param).orElse(defaultStart);
        if (!start.matches("\\d{1,15}")) {
            throw new Failure(
                    ErrorCode.PAGING_ERROR,
                    "The URL's '{}' is where paging starts, so it must be a whole number.",
                    safe(param));
        }
        return Urls.with(url, param, start);
    }

    private String value(UrlTemplate.Placeholder placeholder) {
        if (placeholder.isWatermark()) {
            return watermark(placeholder.start());
        }
        return String.valueOf(
                source.isPageSize(placeholder.name())
                        ? source.pageSize()
                        : requireNonNull(params.get(fold(placeholder.name()))));
    }

    /**
     * Gives a value just below the range, since an API's "since" may mean "after". Earlier rows are filtered out later.
     */
    private String watermark(@Nullable String start) {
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
        return start != null && bounds.lower().isEmpty()
                ? start
                : bounds.justBelow(type).toString();
    }
}
