package io.smelter.source.web;

import io.smelter.error.Failure;
import io.smelter.project.Source;
import io.smelter.source.Workspace;
import io.smelter.warehouse.Backoff;
import io.smelter.warehouse.Retry;
import java.net.URI;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeParseException;
import java.util.Optional;
import java.util.Set;

/**
 * Gets one page, through redirects and retries, and keeps the credentials with the origin that they are for. Its
 * failures are never transient: the page has had its retries, and the step is not to multiply them.
 */
final class Fetcher {
    private static final int MOST_REDIRECTS = 10;
    private static final Set<Integer> REDIRECTS = Set.of(301, 302, 303, 307, 308);
    private static final Duration LONGEST_RETRY_AFTER = Duration.ofMinutes(5);

    private final Source.Url source;
    private final URI home;
    private final int retries;
    private final Workspace workspace;
    private final Download download;

    Fetcher(Source.Url source, URI home, int retries, long mostBytes, Workspace workspace) {
        this.source = source;
        this.home = home;
        this.retries = retries;
        this.workspace = workspace;
        this.download = new Download(source.timeout(), mostBytes, workspace.load()::requireNotCancelled);
    }

    FetchedPage get(URI url, int number) {
        Path file = workspace.temporaryFile();
        URI at = url;
        for (int redirects = 0; redirects <= MOST_REDIRECTS; redirects++) {
            HttpResponse<Void> answer = withRetries(at, file, number);
            int status = answer.statusCode();
            if (status == 200 || status == 204) {
                return new FetchedPage(number, answer, file);
            }
            Optional<String> location = answer.headers().firstValue("Location");
            if (!REDIRECTS.contains(status) || location.isEmpty()) {
                throw failure(number, "answered " + status + "." + remedy(status, at));
            }
            at = follow(at, location.get(), number);
        }
        throw failure(number, "redirected more than " + MOST_REDIRECTS + " times.");
    }

    private String remedy(int status, URI url) {
        if (status != 401 && status != 403) {
            return " Check 'url' and 'paging'.";
        }
        return isHome(url)
                ? " Check the credentials."
                : " The request had been led to another origin, which gets no 'headers'. Put that one in 'url'.";
    }

    /** Where a redirect or a next link leads, if it is safe to go there. */
    URI follow(URI from, String link, int number) {
        URI to = Urls.resolve(from, link).orElseThrow(() -> failure(number, "gave a link that is not an HTTP URL."));
        if (Urls.isSecure(from) && !Urls.isSecure(to)) {
            throw failure(number, "gave a link from https to http, which is not followed.");
        }
        String decoded = to.getSchemeSpecificPart();
        if (!isHome(to)
                && source.secrets().stream()
                        .anyMatch(secret -> to.toString().contains(secret) || decoded.contains(secret))) {
            throw failure(
                    number,
                    "gave a link that would take a secret of the source to another origin. It was not followed.");
        }
        return to;
    }

    private boolean isHome(URI url) {
        return Urls.origin(url).equals(Urls.origin(home));
    }

    private HttpResponse<Void> withRetries(URI url, Path file, int number) {
        HttpRequest.Builder request = HttpRequest.newBuilder(url).header("User-Agent", "Smelter");
        if (isHome(url)) {
            source.headers().forEach(request::setHeader);
        }
        Retry retry = new Retry(Backoff.OF_A_LOAD::after, this::failIfCancelled);
        while (true) {
            String fault;
            Optional<Duration> asked = Optional.empty();
            try {
                HttpResponse<Void> answer = download.into(file, request.build());
                int status = answer.statusCode();
                if (!Http.isRetryable(status)) {
                    return answer;
                }
                fault = "answered " + status;
                asked = answer.headers().firstValue("Retry-After").flatMap(Fetcher::retryAfter);
            } catch (Download.Lost e) {
                fault = String.valueOf(e.getMessage());
            }
            if (!retry.isWithin(retries)) {
                int attempt = retry.attempt();
                throw failure(number, fault + (attempt > 1 ? ", at the last of " + attempt + " attempts." : "."));
            }
            if (asked.isPresent() && asked.get().compareTo(LONGEST_RETRY_AFTER) > 0) {
                throw failure(
                        number,
                        fault + " and asked for a wait of more than " + LONGEST_RETRY_AFTER.toMinutes()
                                + " minutes. Run again later.");
            }
            workspace.warn("The server " + fault + ", and a page was asked for again.");
            asked.ifPresentOrElse(retry::awaitNext, retry::awaitNext);
        }
    }

    private static Optional<Duration> retryAfter(String header) {
        if (header.matches("\\d{1,18}")) {
            return Optional.of(Duration.ofSeconds(Long.parseLong(header)));
        }
        try {
            Instant then = ZonedDateTime.parse(header, DateTimeFormatter.RFC_1123_DATE_TIME)
                    .toInstant();
            return Optional.of(Duration.between(Instant.now(), then)).filter(wait -> !wait.isNegative());
        } catch (DateTimeParseException e) {
            return Optional.empty();
        }
    }

    /** Ends a wait by throwing, once the load has been cancelled. */
    private boolean failIfCancelled() {
        workspace.load().requireNotCancelled();
        return false;
    }

    private static Failure failure(int number, String predicate) {
        return FetchedPage.failure(number, "The server " + predicate);
    }
}
