package io.smelter.source.web;

import static io.smelter.error.Message.safe;
import static java.util.Objects.requireNonNull;

import com.google.errorprone.annotations.CompileTimeConstant;
import io.smelter.error.ErrorCode;
import io.smelter.error.Failure;
import io.smelter.error.Message;
import io.smelter.project.Auth;
import io.smelter.project.Secrets;
import io.smelter.project.Source;
import io.smelter.source.Workspace;
import java.net.URI;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Gets a page, following redirects. Credentials and the body are sent only to the origin of the first URL. Its failures
 * are never transient, so that the step's retries do not multiply the page's.
 */
final class Fetcher {
    private static final int MAX_REDIRECTS = 10;
    private static final int SEE_OTHER = 303;
    private static final Set<Integer> REDIRECTS = Set.of(301, 302, SEE_OTHER, 307, 308);

    /** The statuses by which a server says that it has no such page. */
    private static final Set<Integer> NO_SUCH_PAGE = Set.of(400, 404, 406, 409, 410, 412, 416, 422);

    private final Source.Url source;
    private final URI firstUrl;
    private final Sender sender;
    private final Workspace workspace;
    private final Optional<AccessTokens> tokens;

    Fetcher(Source.Url source, URI firstUrl, Sender sender, Workspace workspace) {
        this.source = source;
        this.firstUrl = firstUrl;
        this.sender = sender;
        this.workspace = workspace;
        this.tokens = source.auth() instanceof Auth.OAuth2 client
                ? Optional.of(new AccessTokens(client, sender, workspace))
                : Optional.empty();
    }

    /** Removes the source's secrets and this load's tokens from a text. */
    String redact(String text) {
        return source.redact(Secrets.hide(text, issuedTokens()));
    }

    private Stream<String> issuedTokens() {
        return tokens.stream().flatMap(AccessTokens::issued);
    }

    FetchedPage get(PageRequest request, int number) {
        return successful(fetch(request, number));
    }

    /** Gets a page that may not exist. */
    Optional<FetchedPage> find(PageRequest request, int number) {
        return Optional.of(fetch(request, number))
                .filter(page -> !NO_SUCH_PAGE.contains(page.answer().statusCode()))
                .map(this::successful);
    }

    private FetchedPage successful(FetchedPage page) {
        int status = page.answer().statusCode();
        if (status != 200 && status != 204) {
            throw failure(
                    page.number(),
                    "answered {}. {}",
                    status,
                    safe(advice(status, page.answer().uri())));
        }
        return page;
    }

    private FetchedPage fetch(PageRequest request, int number) {
        Path file = workspace.temporaryFile();
        PageRequest at = request;
        for (int redirects = 0; redirects <= MAX_REDIRECTS; redirects++) {
            HttpResponse<Void> answer = send(at, file, number);
            if (answer.statusCode() == 401 && tokens.isPresent() && isFirstOrigin(at.url())) {
                tokens.get().discard();
                answer = send(at, file, number);
            }
            Optional<String> location = answer.headers().firstValue("Location");
            if (!REDIRECTS.contains(answer.statusCode()) || location.isEmpty()) {
                return new FetchedPage(number, answer, file);
            }
            // Browsers turn a POST into a GET at a 301 or 302 too, but without its body a query gives other rows.
            at = follow(
                    answer.statusCode() == SEE_OTHER ? new PageRequest(at.url(), null) : at, location.get(), number);
        }
        throw failure(number, "redirected more than {} times.", MAX_REDIRECTS);
    }

    private String advice(int status, URI url) {
        if (status != 401 && status != 403) {
            return status == 405
                    ? "Check 'method' and 'url'."
                    : source.body() != null ? "Check 'url', 'body' and 'paging'." : "Check 'url' and 'paging'.";
        }
        return isFirstOrigin(url)
                ? "Check the credentials."
                : "A redirect or a link led to another origin, which is not sent the 'headers' or 'auth'. Put that origin in 'url'.";
    }

    /** Resolves a redirect or a next link. Fails if following it would drop TLS or send a secret to another origin. */
    PageRequest follow(PageRequest from, String link, int number) {
        URI to = Urls.resolve(from.url(), link)
                .orElseThrow(() -> failure(number, "gave a link that is not an HTTP URL."));
        if (Urls.isSecure(from.url()) && !Urls.isSecure(to)) {
            throw failure(number, "gave a link from https to http, which is not followed.");
        }
        if (isFirstOrigin(to)) {
            return from.to(to);
        }
        if (from.body() != null) {
            throw failure(
                    number, "gave a link to another origin, which is not sent the 'body'. Put that origin in 'url'.");
        }
        String decoded = to.getSchemeSpecificPart();
        if (Stream.concat(source.secrets().stream(), issuedTokens())
                .anyMatch(secret -> to.toString().contains(secret)
                        || decoded.contains(secret)
                        || decoded.replace('+', ' ').contains(secret))) {
            throw failure(
                    number,
                    "gave a link that would take a secret of the source to another origin. It was not followed.");
        }
        return from.to(to);
    }

    private boolean isFirstOrigin(URI url) {
        return Urls.origin(url).equals(Urls.origin(firstUrl));
    }

    private HttpResponse<Void> send(PageRequest request, Path file, int number) {
        return sender.send(() -> build(request), file, problem -> failure(number, "{}", problem));
    }

    private HttpRequest build(PageRequest request) {
        HttpRequest.Builder builder = Sender.request(request.url());
        if (request.body() != null) {
            builder.POST(HttpRequest.BodyPublishers.ofString(request.body()));
            if (!request.body().isEmpty()) {
                builder.header(
                        "Content-Type", requireNonNull(source.body()).syntax().mediaType());
            }
        }
        if (isFirstOrigin(request.url())) {
            source.headers().forEach(builder::setHeader);
            if (source.auth() instanceof Auth.Basic basic) {
                builder.setHeader("Authorization", basic.header());
            }
            tokens.ifPresent(bearer -> builder.setHeader("Authorization", "Bearer " + bearer.current()));
        }
        return builder.build();
    }

    /** Makes a failure whose template continues the sentence "The server …". */
    private static Failure failure(int number, @CompileTimeConstant String template, Object... arguments) {
        return FetchedPage.failure(number, ErrorCode.HTTP_ERROR.with("The server {}", Message.of(template, arguments)));
    }
}
