package io.smelter.source.web;

import static io.smelter.error.Message.safe;

import io.smelter.error.CodedMessage;
import io.smelter.error.ErrorCode;
import io.smelter.error.Failure;
import io.smelter.error.Message;
import io.smelter.project.Format;
import io.smelter.project.JsonPath;
import io.smelter.project.Paging;
import io.smelter.project.Source;
import io.smelter.source.Batch;
import io.smelter.source.Range;
import io.smelter.source.ReadRequest;
import io.smelter.source.Workspace;
import io.smelter.source.file.FileReader;
import io.smelter.source.file.Gzip;
import io.smelter.source.input.DataFile;
import io.smelter.sql.TypedValue;
import java.net.URI;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;

/**
 * Reads a URL source. Every page is downloaded before a row is written, so a failed page fails the whole load.
 *
 * <ol>
 *   <li>{@link FirstUrl} fills in the params, the watermark and the first page number.
 *   <li>{@link Fetcher} downloads a page to a temporary file, and {@link PageFormats} decides its format.
 *   <li>With paging, the page's records are counted and fingerprinted. A repeated URL or fingerprint is a loop, and
 *     fails.
 *   <li>The next URL comes from a counter, the body or the Link header. Paging ends at a 204, at an empty page of a
 *     counter, or where there is no next link or token.
 *   <li>{@link FileReader} reads the files as one batch, as it would local ones.
 * </ol>
 */
public final class UrlSource {
    /** The most pages and bytes that one load takes from a URL. */
    record LoadLimits(int pages, long bytes) {
        static final LoadLimits STANDARD = new LoadLimits(10_000, 10L << 30);
    }

    private final Source.Url source;
    private final ReadRequest request;
    private final Workspace workspace;
    private final LoadLimits limits;
    private final URI first;
    private final Fetcher fetcher;
    private final PageFormats formats;
    private final Set<URI> visited = new HashSet<>();
    private final Map<String, Integer> pageByFingerprint = new HashMap<>();
    private final List<DataFile> files = new ArrayList<>();
    private final List<Long> recordCounts = new ArrayList<>();

    public UrlSource(Source.Url source, ReadRequest request, Map<String, TypedValue> params, Workspace workspace) {
        this(source, request, params, workspace, LoadLimits.STANDARD);
    }

    UrlSource(
            Source.Url source,
            ReadRequest request,
            Map<String, TypedValue> params,
            Workspace workspace,
            LoadLimits limits) {
        this.limits = limits;
        this.source = source;
        this.request = request;
        this.workspace = workspace;
        this.first = new FirstUrl(source, request, params).get();
        this.fetcher = new Fetcher(
                source,
                first,
                request,
                readsOnlyColumns() ? 0 : request.table().safeguards().retries(),
                limits.bytes(),
                workspace);
        this.formats = new PageFormats(source, first, request.table(), workspace);
    }

    private boolean readsOnlyColumns() {
        return request.range() instanceof Range.None;
    }

    public Batch read() {
        try {
            return readPages();
        } catch (Failure e) {
            // A reader quotes the header that it found, which may be an error text that echoes our API key.
            CodedMessage redacted = e.error().map(message -> message.map(source::redact));
            throw redacted.equals(e.error()) ? e : new Failure(redacted, null);
        }
    }

    private Batch readPages() {
        Optional<URI> next = Optional.of(first);
        for (int number = 1; next.isPresent() && !(readsOnlyColumns() && number > 1); number++) {
            if (number > limits.pages()) {
                throw new Failure(
                        ErrorCode.TOO_LARGE,
                        "The URL has more than {} pages, which is the limit for one load. Ask for larger pages, or use a cursor.",
                        limits.pages());
            }
            if (!visited.add(next.get())) {
                throw loop(number - 1, Message.of("It leads back to a page that was already read"));
            }
            FetchedPage page = fetcher.get(next.get(), number);
            if (page.hasNoContent() && Urls.nextLink(page.answer().headers()).isPresent()) {
                throw page.failure(ErrorCode.PAGING_ERROR.with(
                        "The answer is a 204, which ends the pages, yet it links to a next one."));
            }
            next = page.hasNoContent() ? Optional.empty() : keepPage(page, next.get());
        }
        warnOfCappedPages();
        return read(files);
    }

    private Batch read(List<DataFile> pages) {
        return FileReader.read(pages, source.options(), request, workspace);
    }

    /** Keeps a page, and gives the URL of the next. */
    private Optional<URI> keepPage(FetchedPage page, URI url) {
        Format format = formats.of(page);
        DataFile file = Gzip.unpacked(
                DataFile.spooled(FetchedPage.name(page.number()), page.body(), Optional.of(format)), workspace);
        if (source.paging() instanceof Paging.None) {
            files.add(file);
            if (Urls.nextLink(page.answer().headers()).isPresent()) {
                workspace.warn(
                        Message.of("The answer links to a next page, which was not read. Add paging: {type: link}."));
            }
            return Optional.empty();
        }
        PageRecords contents = contents(page, file, format);
        if (contents.records() > 0) {
            Integer earlier = pageByFingerprint.putIfAbsent(contents.fingerprint(), page.number());
            if (earlier != null) {
                throw loop(page.number(), Message.of("It has the same records as page {}", earlier));
            }
            recordCounts.add(contents.records());
        }
        // A page without rows is kept too, so that its header is checked: it could be a line of error text.
        if (contents.records() > 0 || (!isJson(format) && !page.isBlank())) {
            files.add(file);
        }
        return nextUrl(page, file, url, contents.records());
    }

    private static boolean isJson(Format format) {
        return format == Format.JSON || format == Format.JSONL;
    }

    private PageRecords contents(FetchedPage page, DataFile file, Format format) {
        if (isJson(format)) {
            return new JsonPage(file, source.options()).contents();
        }
        if (page.isBlank()) {
            return new PageRecords(0, "");
        }
        Batch batch = read(List.of(file));
        return new PageRecords(
                batch.size().orElseGet(() -> batch.session().count(batch.rows().query())), file.fingerprint());
    }

    /** Gives the next page's URL. A short page does not end the paging, since a server may cap the page size. */
    private Optional<URI> nextUrl(FetchedPage page, DataFile file, URI url, long records) {
        Paging paging = source.paging();
        Function<String, URI> follow = link -> fetcher.follow(page.answer().uri(), link, page.number());
        if (paging instanceof Paging.Numbered pages) {
            return records == 0 ? Optional.empty() : Optional.of(advanced(url, pages.param(), 1));
        } else if (paging instanceof Paging.Offset offset) {
            return records == 0 ? Optional.empty() : Optional.of(advanced(url, offset.param(), records));
        } else if (paging instanceof Paging.Next next) {
            return inBody(page, file, next.path()).map(follow);
        } else if (paging instanceof Paging.Token token) {
            return inBody(page, file, token.path()).map(value -> Urls.with(first, token.param(), value));
        }
        return nextPointer(page, Urls.nextLink(page.answer().headers()), "Link header to a next")
                .map(follow);
    }

    private static URI advanced(URI url, String param, long by) {
        return Urls.with(
                url,
                param,
                String.valueOf(Long.parseLong(Urls.parameter(url, param).orElseThrow()) + by));
    }

    private Optional<String> inBody(FetchedPage page, DataFile file, JsonPath path) {
        return nextPointer(page, new JsonPage(file, source.options()).textAt(path), "'" + path + "'");
    }

    /** Gives the link or token unless it is blank. Warns if the first page has none, as 'paging' may be wrong. */
    private Optional<String> nextPointer(FetchedPage page, Optional<String> found, String what) {
        if (found.isEmpty() && page.number() == 1 && !recordCounts.isEmpty()) {
            workspace.warn(Message.of(
                    "The first page has no {}, so it was taken for the only one. If there are more, correct 'paging'.",
                    safe(what)));
        }
        return found.filter(text -> !text.isBlank());
    }

    /** Warns of short numbered pages: a server that caps them, yet counts by the requested size, skips records. */
    private void warnOfCappedPages() {
        Integer size = source.pageSize();
        if (source.paging() instanceof Paging.Numbered
                && size != null
                && recordCounts.size() > 1
                && recordCounts.get(0) < size) {
            workspace.warn(Message.of(
                    "The server's pages have {} records, not {}. All were read; set 'size' to what it gives, so that it"
                            + " cannot skip any between them.",
                    recordCounts.get(0),
                    size));
        }
    }

    private static Failure loop(int number, Message evidence) {
        return FetchedPage.failure(
                number,
                ErrorCode.PAGING_ERROR.with("{}, so the paging is a loop. Check 'paging' and 'records'.", evidence));
    }
}
