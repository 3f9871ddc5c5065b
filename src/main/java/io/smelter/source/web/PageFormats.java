package io.smelter.source.web;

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

/** Says what format each page is in, and refuses a 200 that is not the data: a login page, or a body cut short. */
final class PageFormats {
    private final Source.Url source;
    private final Workspace workspace;
    private final Optional<Format> byName;
    private final boolean declaresColumns;
    private @Nullable Format ofFirstPage;

    PageFormats(Source.Url source, URI first, Table table, Workspace workspace) {
        this.source = source;
        this.workspace = workspace;
        this.byName = Format.ofFileName(first.getPath());
        this.declaresColumns = !table.rules().columns().isEmpty();
    }

    Format of(FetchedPage page) {
        Format format = Optional.ofNullable(source.options().format())
                .or(page::statedFormat)
                .or(() -> byName)
                .or(() -> Optional.ofNullable(ofFirstPage))
                .orElse(source.options().records() != null || pagesByBody() ? Format.JSON : Format.CSV);
        if (format == Format.HTML ? !expectsHtml() : page.startsAsHtml()) {
            throw FetchedPage.failure(
                    page.number(),
                    "The answer is a web page, such as a login page. Check the URL and the credentials; if the page"
                            + " is the data, set format: html.");
        }
        if (ofFirstPage != null && format != ofFirstPage) {
            throw FetchedPage.failure(
                    page.number(), "The answer is " + format + ", but the first was " + ofFirstPage + ".");
        }
        ofFirstPage = format;
        requireWhole(page, format);
        return format;
    }

    private boolean pagesByBody() {
        return source.paging() instanceof Paging.Next || source.paging() instanceof Paging.Token;
    }

    /** Declared columns will do: no login page has a table with that header. */
    private boolean expectsHtml() {
        FileOptions options = source.options();
        return options.format() == Format.HTML
                || options.selector() != null
                || byName.map(format -> format == Format.HTML)
                        .orElse(declaresColumns
                                && options.header()
                                && options.inapplicableOption(Format.HTML).isEmpty());
    }

    /** The other formats show by themselves where they end. */
    private void requireWhole(FetchedPage page, Format format) {
        if (!page.isUnframed()
                || EnumSet.of(Format.JSON, Format.PARQUET, Format.XLSX).contains(format)) {
            return;
        }
        if (format != Format.HTML && page.endsMidLine()) {
            throw FetchedPage.failure(
                    page.number(), "The answer states no length and stops within a line, so it may be cut short.");
        }
        workspace.warn("The server states no length for its answers, so one that is cut short could pass for whole.");
    }
}
