package io.smelter.source.web;

import io.smelter.error.Failure;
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

/** Spools a URL's pages for the file reader. All of them arrive before a row is written, or the load fails. */
public final class UrlSource {
    /** The most that one load takes from a URL. */
    record Allowance(int pages, long bytes) {
        static final Allowance STANDARD = new Allowance(10_000, 10L << 30);
    }

    private final Source.Url source;
    private final ReadRequest request;
    private final Workspace workspace;
    private final Allowance allowance;
    private final URI first;
    private final Fetcher fetcher;
    private final PageFormats formats;
    private final Set<URI> visited = new HashSet<>();
    private final Map<String, Integer> pageByContents = new HashMap<>();
    private final List<DataFile> files = new ArrayList<>();
    private final List<Long> sizes = new ArrayList<>();

    public UrlSource(Source.Url source, ReadRequest request, Map<String, TypedValue> params, Workspace workspace) {
        this(source, request, params, workspace, Allowance.STANDARD);
    }

    UrlSource(
            Source.Url source,
            ReadRequest request,
            Map<String, TypedValue> params,
            Workspace workspace,
            Allowance allowance) {
        this.allowance = allowance;
        this.source = source;
        this.request = request;
        this.workspace = workspace;
        this.first = new FirstUrl(source, request, params).get();
        this.fetcher = new Fetcher(
                source, first, isTrial() ? 0 : request.table().safeguards().retries(), allowance.bytes(), workspace);
        this.formats = new PageFormats(source, first, request.table(), workspace);
    }

    private boolean isTrial() {
        return request.range() instanceof Range.None;
    }

    public Batch read() {
        try {
            return readPages();
        } catch (Failure e) {
            // A reader names the header that it found, and a server's complaint can quote the key that it was sent.
            String shown = source.redact(e.getMessage());
            throw shown.equals(e.getMessage()) ? e : new Failure(shown);
        }
    }

    private Batch readPages() {
        Optional<URI> next = Optional.of(first);
        for (int number = 1; next.isPresent() && !(isTrial() && number > 1); number++) {
            if (number > allowance.pages()) {
                throw new Failure("The URL has more than " + allowance.pages()
                        + " pages, which is the limit for one load. Ask for larger pages, or use a cursor.");
            }
            if (!visited.add(next.get())) {
                throw loop(number - 1, "It leads back to a page that was already read");
            }
            FetchedPage page = fetcher.get(next.get(), number);
            if (page.hasNoContent() && Urls.nextLink(page.answer().headers()).isPresent()) {
                throw FetchedPage.failure(
                        number, "The answer is a 204, which ends the pages, yet it links to a next one.");
            }
            next = page.hasNoContent() ? Optional.empty() : take(page, next.get());
        }
        warnOfCappedPages();
        return read(files);
    }

    private Batch read(List<DataFile> pages) {
        return FileReader.read(pages, source.options(), request, workspace);
    }

    /** Keeps a page, and gives the URL of the next. */
    private Optional<URI> take(FetchedPage page, URI asked) {
        Format format = formats.of(page);
        DataFile file = Gzip.unpacked(
                DataFile.spooled(FetchedPage.name(page.number()), page.body(), Optional.of(format)), workspace);
        if (source.paging() instanceof Paging.None) {
            files.add(file);
            if (Urls.nextLink(page.answer().headers()).isPresent()) {
                workspace.warn("The answer links to a next page, which was not read. Add paging: {type: link}.");
            }
            return Optional.empty();
        }
        PageRecords contents = contents(page, file, format);
        if (contents.records() > 0) {
            Integer earlier = pageByContents.putIfAbsent(contents.fingerprint(), page.number());
            if (earlier != null) {
                throw loop(page.number(), "It has the same records as page " + earlier);
            }
            sizes.add(contents.records());
        }
        // With no rows, only its header tells an empty page from a line of complaint.
        if (contents.records() > 0 || (!isJson(format) && !page.isBlank())) {
            files.add(file);
        }
        return after(page, file, asked, contents.records());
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

    /** A short page is never taken for the last: the server may give fewer records than it was asked for. */
    private Optional<URI> after(FetchedPage page, DataFile file, URI asked, long records) {
        Paging paging = source.paging();
        Function<String, URI> follow = link -> fetcher.follow(page.answer().uri(), link, page.number());
        if (paging instanceof Paging.Numbered pages) {
            return records == 0 ? Optional.empty() : Optional.of(advanced(asked, pages.param(), 1));
        } else if (paging instanceof Paging.Offset offset) {
            return records == 0 ? Optional.empty() : Optional.of(advanced(asked, offset.param(), records));
        } else if (paging instanceof Paging.Next next) {
            return inBody(page, file, next.path()).map(follow);
        } else if (paging instanceof Paging.Token token) {
            return inBody(page, file, token.path()).map(value -> Urls.with(first, token.param(), value));
        }
        return pointer(page, Urls.nextLink(page.answer().headers()), "Link header to a next")
                .map(follow);
    }

    private static URI advanced(URI url, String param, long by) {
        return Urls.with(
                url,
                param,
                String.valueOf(Long.parseLong(Urls.parameter(url, param).orElseThrow()) + by));
    }

    private Optional<String> inBody(FetchedPage page, DataFile file, JsonPath path) {
        return pointer(page, new JsonPage(file, source.options()).textAt(path), "'" + path + "'");
    }

    /** A wrong 'paging' looks just like a result of one page. */
    private Optional<String> pointer(FetchedPage page, Optional<String> found, String what) {
        if (found.isEmpty() && page.number() == 1 && !sizes.isEmpty()) {
            workspace.warn("The first page has no " + what + ", so it was taken for the only one. If there are more,"
                    + " correct 'paging'.");
        }
        return found.filter(text -> !text.isBlank());
    }

    /** A server that cuts pages short, yet numbers them by the size that was asked for, skips records. */
    private void warnOfCappedPages() {
        Integer size = source.pageSize();
        if (source.paging() instanceof Paging.Numbered && size != null && sizes.size() > 1 && sizes.get(0) < size) {
            workspace.warn("The server's pages have " + sizes.get(0) + " records, not " + size
                    + ". All were read; set 'size' to what it gives, so that it cannot skip any between them.");
        }
    }

    private static Failure loop(int number, String sign) {
        return FetchedPage.failure(number, sign + ", so the paging is a loop. Check 'paging' and 'records'.");
    }
}
