package io.smelter.source.grid;

import io.smelter.error.ErrorCode;
import io.smelter.project.FileOptions;
import io.smelter.source.input.DataFile;
import io.smelter.source.record.FileContents;
import io.smelter.source.record.ItemReader;
import io.smelter.sql.Names;
import java.io.IOException;
import java.io.Reader;
import java.io.UncheckedIOException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jsoup.nodes.Document;
import org.jsoup.nodes.Element;
import org.jsoup.parser.Parser;
import org.jsoup.select.Selector;

/** Finds the tables of an HTML page. */
final class WebPage {
    /** The whole page is held in memory, at some twenty times its size. */
    private static final long MAX_BYTES = 16_000_000;

    private WebPage() {}

    /** Gives the tables that the selector matches or that its matches contain; without a selector, all of them. */
    static List<Grid> tables(DataFile file, FileOptions options) {
        Document page = parse(file, options.encoding());
        List<Element> tables;
        try {
            tables = page.select(Objects.requireNonNullElse(options.selector(), "table")).stream()
                    .flatMap(match -> match.nameIs("table") ? Stream.of(match) : match.select("table").stream())
                    .distinct()
                    .toList();
        } catch (Selector.SelectorParseException | IllegalArgumentException e) {
            throw file.failure(0, ErrorCode.INVALID_PROJECT, "'selector' is not valid CSS: {}", e.getMessage());
        }
        if (tables.isEmpty()
                && options.selector() != null
                && !page.select("table").isEmpty()) {
            throw file.failure(
                    0,
                    ErrorCode.EMPTY_INPUT,
                    "No table matches 'selector'. The page has {}.",
                    Names.abridgeQuoted(page.select("table").stream()
                            .map(Element::cssSelector)
                            .toList()));
        }
        return tables.stream()
                .map(table -> {
                    List<GridRow> rows = HtmlTable.rows(file, table, options.header());
                    return new Grid(
                            table.cssSelector(),
                            new FileContents<>(file, () -> ItemReader.of(rows.iterator(), () -> {})),
                            table.select("> tfoot").hasText());
                })
                .toList();
    }

    private static Document parse(DataFile file, Charset encoding) {
        try (Reader text = file.open(encoding)) {
            if (Files.size(file.path()) > MAX_BYTES) {
                throw file.failure(
                        0,
                        ErrorCode.TOO_LARGE,
                        "The page has more than 16 MB, which is the limit. Get the data as CSV.");
            }
            return Parser.htmlParser().parseInput(text, "");
        } catch (IOException | UncheckedIOException e) {
            throw file.unreadable(e);
        }
    }
}
