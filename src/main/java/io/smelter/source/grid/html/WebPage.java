package io.smelter.source.grid.html;

import static io.smelter.error.Message.safe;

import io.smelter.error.ErrorCode;
import io.smelter.error.Message;
import io.smelter.project.FileOptions;
import io.smelter.source.Workspace;
import io.smelter.source.grid.table.Grid;
import io.smelter.source.input.DataFile;
import io.smelter.source.record.FileContents;
import io.smelter.sql.Names;
import java.io.IOException;
import java.io.Reader;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.jsoup.nodes.Document;
import org.jsoup.nodes.Element;
import org.jsoup.select.Selector;
import org.jspecify.annotations.Nullable;

/** Finds the tables of an HTML page. */
public final class WebPage {
    private static final long MAX_BYTES = 16_000_000;
    private static final int MAX_TABLES = 5000;

    private static final long SMALL_BYTES = 500_000;
    /** Large pages are parsed one at a time, since the tree of one may take half of a small heap. */
    private static final Semaphore LARGE_PAGE = new Semaphore(1);

    private WebPage() {}

    /** Gives the tables that the selector matches or that its matches contain; without a selector, all of them. */
    public static List<Grid> tables(DataFile file, FileOptions options, Workspace workspace) {
        long size = file.path().toFile().length();
        if (size > MAX_BYTES) {
            throw file.failure(
                    0, ErrorCode.TOO_LARGE, "The page has more than 16 MB, which is the limit. Get the data as CSV.");
        }
        int permits = size > SMALL_BYTES ? 1 : 0;
        try {
            while (!LARGE_PAGE.tryAcquire(permits, 1, TimeUnit.SECONDS)) {
                workspace.load().requireNotCancelled();
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw file.unreadable(e);
        }
        try {
            return parse(file, options, workspace);
        } finally {
            LARGE_PAGE.release(permits);
        }
    }

    private static List<Grid> parse(DataFile file, FileOptions options, Workspace workspace) {
        try (Reader text = file.open(options.encoding());
                RowSpool spool = new RowSpool(file, workspace.temporaryFile())) {
            PageParser parser = new PageParser(file, spool);
            List<Grid> grids = new ArrayList<>();
            for (Element table :
                    select(file, parser.parse(text, workspace.load()::requireNotCancelled), options.selector())) {
                List<Message> skipped = table.select("> tfoot").hasText()
                        ? List.of(Message.of("The footer (tfoot) of the table in {} was skipped.", safe(file.name())))
                        : List.of();
                parser.extent(table)
                        .ifPresent(extent -> grids.add(new Grid(
                                table.cssSelector(),
                                new FileContents<>(
                                        file, () -> new HtmlTable(file, spool.read(extent), options.header())),
                                skipped)));
            }
            return grids;
        } catch (IOException | UncheckedIOException e) {
            throw file.unreadable(e);
        }
    }

    private static List<Element> select(DataFile file, Document page, @Nullable String selector) {
        List<Element> tables;
        try {
            tables = page.select(Objects.requireNonNullElse(selector, "table")).stream()
                    .flatMap(match -> match.nameIs("table") ? Stream.of(match) : match.select("table").stream())
                    .distinct()
                    .toList();
        } catch (Selector.SelectorParseException | IllegalArgumentException e) {
            throw file.failure(0, ErrorCode.INVALID_PROJECT, "'selector' is not valid CSS: {}", e.getMessage());
        }
        if (tables.size() > MAX_TABLES) {
            throw file.failure(
                    0,
                    ErrorCode.TOO_LARGE,
                    "There are more than {} tables to choose from, which is the limit. Say which: set 'selector' in the source.",
                    MAX_TABLES);
        }
        if (tables.isEmpty() && selector != null && !page.select("table").isEmpty()) {
            throw file.failure(
                    0,
                    ErrorCode.EMPTY_INPUT,
                    "No table matches 'selector'. The page has {}.",
                    Names.abridgeQuoted(page.select("table").stream()
                            .limit(MAX_TABLES)
                            .map(Element::cssSelector)
                            .toList()));
        }
        return tables;
    }
}
