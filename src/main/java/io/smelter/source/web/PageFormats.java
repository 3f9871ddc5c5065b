package io.smelter.source.web;

import static io.smelter.error.Message.safe;

import io.smelter.error.ErrorCode;
import io.smelter.error.Message;
import io.smelter.project.FileOptions;
import io.smelter.project.Format;
import io.smelter.project.Paging;
import io.smelter.project.Source;
import io.smelter.project.Table;
import io.smelter.source.Workspace;
import java.net.URI;
import java.util.EnumSet;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Decides each page's format, and refuses a 200 that is not the data, such as a login page or a body cut short. */
final class PageFormats {
    private final Source.Url source;
    private final Workspace workspace;
    private final Optional<Format> byFileName;
    private final boolean declaresColumns;
    private @Nullable Format ofFirstPage;

    PageFormats(Source.Url source, URI first, Table table, Workspace workspace) {
        this.source = source;
        this.workspace = workspace;
        this.byFileName = Format.ofFileName(first.getPath());
        this.declaresColumns = !table.rules().columns().isEmpty();
    }

    Format of(FetchedPage page) {
        Format format = Optional.ofNullable(source.options().format())
                .or(page::statedFormat)
                .or(() -> byFileName)
                .or(() -> Optional.ofNullable(ofFirstPage))
                .orElse(source.options().records() != null || pagesByBody() ? Format.JSON : Format.CSV);
        if (format == Format.HTML ? !expectsHtml() : page.startsAsHtml(format == Format.XML)) {
            throw page.failure(ErrorCode.MALFORMED_INPUT.with(
                    "The answer is a web page, such as a login page. Check the URL and the credentials; if the page"
                            + " is the data, set format: html."));
        }
        if (ofFirstPage != null && format != ofFirstPage) {
            throw page.failure(ErrorCode.MALFORMED_INPUT.with(
                    "The answer is {}, but the first was {}.", safe(format), safe(ofFirstPage)));
        }
        ofFirstPage = format;
        requireComplete(page, format);
        return format;
    }

    private boolean pagesByBody() {
        Paging.Pointer pointer = source.paging() instanceof Paging.Token token
                ? token.pointer()
                : source.paging() instanceof Paging.Next next ? next.pointer() : null;
        return source.more() != null || pointer instanceof Paging.InBody || pointer instanceof Paging.InLastRecord;
    }

    /**
     * Says whether the table asks for HTML. Declared columns count, since no login page has a table with that header.
     */
    private boolean expectsHtml() {
        FileOptions options = source.options();
        return options.format() == Format.HTML
                || options.selector() != null
                || byFileName
                        .map(format -> format == Format.HTML)
                        .orElse(declaresColumns
                                && options.header()
                                && options.inapplicableOption(Format.HTML).isEmpty());
    }

    /** Fails or warns if the body may be cut short. The readers of JSON, XML, Parquet and xlsx notice that themselves. */
    private void requireComplete(FetchedPage page, Format format) {
        if (!page.isUnframed()
                || EnumSet.of(Format.JSON, Format.XML, Format.PARQUET, Format.XLSX)
                        .contains(format)) {
            return;
        }
        if (format != Format.HTML && page.endsMidLine()) {
            throw page.failure(ErrorCode.MALFORMED_INPUT.with(
                    "The answer states no length and stops within a line, so it may be cut short."));
        }
        workspace.warn(Message.of(
                "The server states no length for its answers, so one that is cut short might not be noticed."));
    }
}
