package io.smelter.source.web;

import io.smelter.error.Failure;
import io.smelter.error.Message;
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
import java.util.function.Function;
import java.util.function.Supplier;

/** Sends a request until it is answered, or the retries are used up. */
final class Sender {
    private static final Duration MAX_RETRY_AFTER = Duration.ofMinutes(5);

    private final Instant start;
    private final long startNanos = System.nanoTime();
    private final int retries;
    private final Workspace workspace;
    private final Download download;

    Sender(Duration timeout, Instant start, int retries, long maxBytes, Workspace workspace) {
        this.start = start;
        this.retries = retries;
        this.workspace = workspace;
        this.download = new Download(timeout, maxBytes, workspace.load()::requireNotCancelled);
    }

    static HttpRequest.Builder request(URI url) {
        return HttpRequest.newBuilder(url).header("User-Agent", "Smelter");
    }

    /**
     * Gives the first answer that is not worth retrying, with its body in the file.
     *
     * @param request is asked anew for each attempt, since a token may expire during a wait
     * @param failure makes a failure of words that continue "The server …"
     */
    HttpResponse<Void> send(Supplier<HttpRequest> request, Path file, Function<Message, Failure> failure) {
        Retry retry = new Retry(Backoff.OF_A_LOAD::after, this::failIfCancelled);
        while (true) {
            Message problem;
            Optional<Duration> requestedWait = Optional.empty();
            try {
                HttpResponse<Void> answer = download.into(file, request.get());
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
                throw failure.apply(
                        retry.attempt() > 1
                                ? Message.of("{}, on the last of {} attempts.", problem, retry.attempt())
                                : Message.of("{}.", problem));
            }
            if (requestedWait.isPresent() && requestedWait.get().compareTo(MAX_RETRY_AFTER) > 0) {
                throw failure.apply(Message.of(
                        "{} and asked for a wait of more than {} minutes. Run again later.",
                        problem,
                        MAX_RETRY_AFTER.toMinutes()));
            }
            workspace.warn(Message.of("The server {}, so a page was requested again.", problem));
            requestedWait.ifPresentOrElse(retry::awaitNext, retry::awaitNext);
        }
    }

    /** Gives the time by the load's clock. The request has only the load's start, which may be long ago. */
    Instant now() {
        return start.plusNanos(System.nanoTime() - startNanos);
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
        Instant sent = headers.firstValue("Date").flatMap(Sender::parseDate).orElse(now);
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
}
