package io.smelter.source.web;

import static io.smelter.error.Message.safe;

import com.google.errorprone.annotations.CompileTimeConstant;
import io.smelter.error.ErrorCode;
import io.smelter.error.Failure;
import io.smelter.error.Message;
import io.smelter.project.Source;
import io.smelter.source.ReadRequest;
import io.smelter.source.Workspace;
import io.smelter.warehouse.Backoff;
import io.smelter.warehouse.Retry;
import java.net.URI;
import java.net.http.HttpHeaders;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeParseException;
import java.util.Optional;
import java.util.Set;

/**
 * Gets a page, following redirects and retrying. Credentials are sent only to the origin of the first URL. Its failures
 * are never transient, so that the step's retries do not multiply the page's.
 */
final class Fetcher {
    private static final int MAX_REDIRECTS = 10;
    private static final Set<Integer> REDIRECTS = Set.of(301, 302, 303, 307, 308);
    private static final Duration MAX_RETRY_AFTER = Duration.ofMinutes(5);

    private final Source.Url source;
    private final URI firstUrl;
    private final ReadRequest request;
    private final long startNanos = System.nanoTime();
    private final int retries;
    private final Workspace workspace;
    private final Download download;

    Fetcher(Source.Url source, URI firstUrl, ReadRequest request, int retries, long maxBytes, Workspace workspace) {
        this.source = source;
        this.firstUrl = firstUrl;
        this.request = request;
        this.retries = retries;
        this.workspace = workspace;
        this.download = new Download(source.timeout(), maxBytes, workspace.load()::requireNotCancelled);
    }

    FetchedPage get(URI url, int number) {
        Path file = workspace.temporaryFile();
        URI at = url;
        for (int redirects = 0; redirects <= MAX_REDIRECTS; redirects++) {
            HttpResponse<Void> answer = withRetries(at, file, number);
            int status = answer.statusCode();
            if (status == 200 || status == 204) {
                return new FetchedPage(number, answer, file);
            }
            Optional<String> location = answer.headers().firstValue("Location");
            if (!REDIRECTS.contains(status) || location.isEmpty()) {
                throw failure(number, "answered {}. {}", status, safe(advice(status, at)));
            }
            at = follow(at, location.get(), number);
        }
        throw failure(number, "redirected more than {} times.", MAX_REDIRECTS);
    }

    private String advice(int status, URI url) {
        if (status != 401 && status != 403) {
            return "Check 'url' and 'paging'.";
        }
        return isFirstOrigin(url)
                ? "Check the credentials."
                : "A redirect or a link led to another origin, which is not sent the 'headers'. Put that origin in 'url'.";
    }

    /** Resolves a redirect or a next link. Fails if following it would drop TLS or send a secret to another origin. */
    URI follow(URI from, String link, int number) {
        URI to = Urls.resolve(from, link).orElseThrow(() -> failure(number, "gave a link that is not an HTTP URL."));
        if (Urls.isSecure(from) && !Urls.isSecure(to)) {
            throw failure(number, "gave a link from https to http, which is not followed.");
        }
        String decoded = to.getSchemeSpecificPart();
        if (!isFirstOrigin(to)
                && source.secrets().stream()
                        .anyMatch(secret -> to.toString().contains(secret) || decoded.contains(secret))) {
            throw failure(
                    number,
                    "gave a link that would take a secret of the source to another origin. It was not followed.");
        }
        return to;
    }

    private boolean isFirstOrigin(URI url) {
        return Urls.origin(url).equals(Urls.origin(firstUrl));
    }

    private HttpResponse<Void> withRetries(URI url, Path file, int number) {
        HttpRequest.Builder builder = HttpRequest.newBuilder(url).header("User-Agent", "Smelter");
        if (isFirstOrigin(url)) {
            source.headers().forEach(builder::setHeader);
        }
        Retry retry = new Retry(Backoff.OF_A_LOAD::after, this::failIfCancelled);
        while (true) {
            Message problem;
            Optional<Duration> requestedWait = Optional.empty();
            try {
                HttpResponse<Void> answer = download.into(file, builder.build());
                int status = answer.statusCode();
                if (!Http.isRetryable(status)) {
                    return answer;
                }
                problem = Message.of("answered {}", status);
                requestedWait = retryAfter(answer.headers(), now());
            } catch (Download.NoAnswer e) {
                problem = e.reason();
            }
            if (!retry.isWithin(retries)) {
                throw retry.attempt() > 1
                        ? failure(number, "{}, on the last of {} attempts.", problem, retry.attempt())
                        : failure(number, "{}.", problem);
            }
            if (requestedWait.isPresent() && requestedWait.get().compareTo(MAX_RETRY_AFTER) > 0) {
                throw failure(
                        number,
                        "{} and asked for a wait of more than {} minutes. Run again later.",
                        problem,
                        MAX_RETRY_AFTER.toMinutes());
            }
            workspace.warn(Message.of("The server {}, so a page was requested again.", problem));
            requestedWait.ifPresentOrElse(retry::awaitNext, retry::awaitNext);
        }
    }

    /** Gives the time by the load's clock. The request has only the load's start, which may be long ago. */
    private Instant now() {
        return request.now().plusNanos(System.nanoTime() - startNanos);
    }

    /**
     * Gives the wait that Retry-After asks for. A date in it is counted from the answer's Date header, because the
     * server's clock may differ from ours, or from {@code now} if there is none.
     */
    static Optional<Duration> retryAfter(HttpHeaders headers, Instant now) {
        String header = headers.firstValue("Retry-After").orElse("");
        if (header.matches("\\d{1,18}")) {
            return Optional.of(Duration.ofSeconds(Long.parseLong(header)));
        }
        Instant sent = headers.firstValue("Date").flatMap(Fetcher::parseDate).orElse(now);
        return parseDate(header).map(then -> Duration.between(sent, then)).filter(wait -> !wait.isNegative());
    }

    private static Optional<Instant> parseDate(String header) {
        try {
            return Optional.of(DateTimeFormatter.RFC_1123_DATE_TIME.parse(header, Instant::from));
        } catch (DateTimeParseException e) {
            return Optional.empty();
        }
    }

    /** Ends a wait by throwing, once the load has been cancelled. */
    private boolean failIfCancelled() {
        workspace.load().requireNotCancelled();
        return false;
    }

    /** Makes a failure whose template continues the sentence "The server …". */
    private static Failure failure(int number, @CompileTimeConstant String template, Object... arguments) {
        return FetchedPage.failure(number, ErrorCode.HTTP_ERROR.with("The server {}", Message.of(template, arguments)));
    }
}
