package io.smelter.source.web;

import static io.smelter.error.Message.safe;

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
import io.smelter.source.archive.Compression;
import io.smelter.source.file.FileReader;
import io.smelter.source.input.DataFile;
import io.smelter.source.xml.XmlSyntax;
import io.smelter.sql.Hashes;
import io.smelter.sql.TypedValue;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicReference;

/**
 * Reads a URL source. Every page is downloaded before a row is written, so a failed page fails the whole load.
 *
 * <ol>
 *   <li>{@link PageRequests} fills in the params, the watermark and the paging's value.
 *   <li>{@link Fetcher} downloads a page to a temporary file, and {@link PageFormats} decides its format.
 *   <li>With paging, the page's records are counted and fingerprinted. A repeated request or fingerprint is a loop, and
 *       fails. Without it, a page that tells of another fails.
 *   <li>{@link Pager} gives the next request, until the pages end or one is a 204. Then {@link PageZero} may add a page.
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
    private final PageRequests requests;
    private final Fetcher fetcher;
    private final PageFormats formats;
    private final Pager pager;
    private final Map<String, Page> pageByFingerprint = new HashMap<>();
    private final List<DataFile> files = new ArrayList<>();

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
        this.requests = new PageRequests(source, request, params);
        int retries = readsOnlyColumns() ? 0 : request.table().safeguards().retries();
        Sender sender = new Sender(source.timeout(), request.now(), retries, limits.bytes(), workspace);
        this.fetcher = new Fetcher(source, requests.url(), sender, workspace);
        this.formats = new PageFormats(source, requests.url(), request.table(), workspace);
        this.pager = new Pager(source, requests, fetcher, workspace);
    }

    private boolean readsOnlyColumns() {
        return request.range() instanceof Range.None;
    }

    public Batch read() {
        // Messages quote what the server sent, which may be an error text that echoes our API key.
        workspace.redactWith(fetcher::redact);
        readPages();
        if (source.paging() instanceof Paging.Numbered
                && requests.statedStart().isEmpty()
                && (!readsOnlyColumns() || pageByFingerprint.isEmpty())) {
            new PageZero(requests, fetcher, this::open)
                    .find(pageByFingerprint)
                    .ifPresent(zero -> files.add(0, zero.file()));
        }
        pager.warnOfCappedPages();
        return read(files);
    }

    private void readPages() {
        Set<String> visited = new HashSet<>();
        Optional<PageRequest> next = Optional.of(requests.first());
        for (int number = 1; next.isPresent() && !(readsOnlyColumns() && number > 1); number++) {
            if (number > limits.pages()) {
                throw new Failure(
                        ErrorCode.TOO_LARGE,
                        "The URL has more than {} pages, which is the limit for one load. Ask for larger pages, or use a cursor.",
                        limits.pages());
            }
            if (!visited.add(Hashes.of(next.get().url() + " " + next.get().body()))) {
                throw loop(number - 1, Message.of("It leads back to a page that was already read"));
            }
            FetchedPage page = fetcher.get(next.get(), number);
            if (page.hasNoContent() && Urls.nextLink(page.answer().headers()).isPresent()) {
                throw page.failure(ErrorCode.PAGING_ERROR.with(
                        "The answer is a 204, which ends the pages, yet it links to a next one."));
            }
            next = page.hasNoContent() ? Optional.empty() : keep(open(page), next.get());
        }
    }

    private Batch read(List<DataFile> pages) {
        return FileReader.read(pages, source.options(), request, workspace);
    }

    private Page open(FetchedPage page) {
        Format format = formats.of(page);
        DataFile file = Compression.unpacked(
                DataFile.spooled(FetchedPage.name(page.number()), page.body(), Optional.of(format)), workspace);
        return new Page(
                page,
                file,
                switch (format) {
                    case JSON, JSONL -> new JsonPage(file, source.options());
                    case XML ->
                        new XmlPage(
                                file,
                                new XmlSyntax(List.of(file), source.options(), workspace.load()),
                                workspace.load());
                    default ->
                        hashes -> Optional.of(
                                new PageBody.Records(page.isBlank() ? 0 : countRows(file), file.fingerprint(), false));
                });
    }

    private long countRows(DataFile file) {
        Batch batch = read(List.of(file));
        return batch.size().orElseGet(() -> batch.session().count(batch.rows().query()));
    }

    /** Keeps a page, and gives the request for the next. */
    private Optional<PageRequest> keep(Page page, PageRequest asked) {
        if (source.paging() instanceof Paging.Unstated) {
            requireOnlyPage(page);
        }
        if (source.paging() instanceof Paging.Unstated || source.paging() instanceof Paging.None) {
            files.add(page.file());
            return Optional.empty();
        }
        PageBody.Records records = page.body()
                .records(hash -> {})
                .orElseThrow(() -> page.file()
                        .failure(
                                0,
                                ErrorCode.MALFORMED_INPUT,
                                "There is no array at '{}'. Correct 'records'; or the server has sent an error as a success.",
                                safe(Objects.requireNonNullElse(source.options().records(), JsonPath.ROOT))));
        Page earlier = records.count() > 0 ? pageByFingerprint.putIfAbsent(records.fingerprint(), page) : null;
        if (earlier != null) {
            throw loop(page.number(), Message.of("It has the same records as page {}", earlier.number()));
        }
        // A page of text without rows is kept too, so that its header is checked: it could be a line of error text.
        if (records.count() > 0
                || !(page.body() instanceof JsonPage
                        || page.body() instanceof XmlPage
                        || page.fetched().isBlank())) {
            files.add(page.file());
        }
        if (page.number() == 2
                && source.paging() instanceof Paging.Offset
                && requests.statedStart().isEmpty()) {
            requireOffsetsFromZero(page);
        }
        return pager.next(page, asked, records);
    }

    /** A server that counts its records from 1 may take offset 0 for 1. Its second page then repeats the last of the first. */
    private void requireOffsetsFromZero(Page second) {
        AtomicReference<String> last = new AtomicReference<>();
        pageByFingerprint.values().stream()
                .filter(page -> page.number() == 1)
                .forEach(page -> page.body().records(last::set));
        AtomicReference<String> first = new AtomicReference<>();
        second.body().records(hash -> first.compareAndSet(null, hash));
        if (first.get() != null && first.get().equals(last.get())) {
            throw second.pagingError(
                    "It starts with the last record of page 1, so the offsets may count from 1. Say where they start: {}, or {}.",
                    requests.howToStartAt(0),
                    requests.howToStartAt(1));
        }
    }

    private void requireOnlyPage(Page page) {
        page.signs()
                .ofNextPage(() -> page.body()
                        .records(hash -> {})
                        .map(PageBody.Records::count)
                        .orElse(Long.MAX_VALUE))
                .ifPresent(sign -> {
                    throw page.pagingError("It {}; for this page alone, paging: none.", sign);
                });
    }

    private static Failure loop(int number, Message evidence) {
        return FetchedPage.failure(
                number,
                ErrorCode.PAGING_ERROR.with(
                        "{}, so the paging is a loop. Check 'paging' and 'records'. If a flag marks the last page, name it with 'more'.",
                        evidence));
    }
}
