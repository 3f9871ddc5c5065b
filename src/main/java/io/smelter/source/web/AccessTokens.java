package io.smelter.source.web;

import static io.smelter.error.Message.safe;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.MissingNode;
import io.smelter.error.ErrorCode;
import io.smelter.error.Failure;
import io.smelter.error.Message;
import io.smelter.project.Auth;
import io.smelter.project.BodyTemplate;
import io.smelter.project.UrlTemplate;
import io.smelter.source.Workspace;
import io.smelter.source.spool.Spool;
import java.io.IOException;
import java.io.InputStream;
import java.net.http.HttpRequest;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Gets one load's OAuth 2 tokens by the client credentials grant, and renews each shortly before it expires.
 *
 * <p>The client logs in by basic authentication, which RFC 6749 makes every server take. Some take the login only in the
 * form, so a refusal is followed by one request of that kind. No redirect is followed, and no message quotes the answer.
 */
final class AccessTokens {
    private static final ObjectMapper JSON = new ObjectMapper();
    private static final int MAX_ANSWER_BYTES = 1 << 20;
    private static final long MAX_MARGIN_MILLIS = 30_000;
    private static final Set<String> STANDARD_ERRORS = Set.of(
            "invalid_request",
            "invalid_client",
            "invalid_grant",
            "unauthorized_client",
            "unsupported_grant_type",
            "invalid_scope",
            "access_denied");

    private record Answer(int status, JsonNode body) {}

    private final Auth.OAuth2 client;
    private final Sender sender;
    private final Workspace workspace;
    private final Set<String> issued = new HashSet<>();
    private boolean logsInByForm;
    private @Nullable String token;
    private Instant renewAt = Instant.MAX;

    AccessTokens(Auth.OAuth2 client, Sender sender, Workspace workspace) {
        this.client = client;
        this.sender = sender;
        this.workspace = workspace;
    }

    /** Gives every token so far. One that was replaced may still be valid. */
    Stream<String> issued() {
        return issued.stream();
    }

    String current() {
        if (token == null || !sender.now().isBefore(renewAt)) {
            token = fetch();
        }
        return token;
    }

    /** Forgets the token, which the API has refused. */
    void discard() {
        token = null;
    }

    private String fetch() {
        Answer answer = ask();
        if (!logsInByForm && List.of(400, 401, 403).contains(answer.status())) {
            logsInByForm = true;
            answer = ask();
        }
        if (answer.status() != 200 && answer.status() != 201) {
            String error = answer.body().path("error").asText();
            throw failure(Message.of(
                    "answered {}{}. Check 'token_url', 'client_id', 'client_secret' and 'scope'.",
                    answer.status(),
                    safe(STANDARD_ERRORS.contains(error) ? " (" + error + ")" : "")));
        }
        String fresh =
                Objects.requireNonNullElse(answer.body().path("access_token").textValue(), "");
        if (!fresh.matches("[!-~]+")) {
            throw failure(Message.of("gave no access_token that can be sent. Check 'token_url'."));
        }
        issued.add(fresh);
        long millis = 1000 * Math.min(answer.body().path("expires_in").asLong(), Integer.MAX_VALUE);
        renewAt = millis > 0 ? sender.now().plusMillis(millis - Math.min(millis / 4, MAX_MARGIN_MILLIS)) : Instant.MAX;
        return fresh;
    }

    private Answer ask() {
        HttpRequest.Builder request = Sender.request(client.tokenUrl())
                .header("Content-Type", BodyTemplate.Syntax.FORM.mediaType())
                .header("Accept", "application/json");
        String form = "grant_type=client_credentials"
                + (client.scope() == null ? "" : "&scope=" + UrlTemplate.encode(client.scope()));
        if (logsInByForm) {
            form += "&client_id=" + client.login().user() + "&client_secret="
                    + client.login().password();
        } else {
            request.header("Authorization", client.login().header());
        }
        request.POST(HttpRequest.BodyPublishers.ofString(form));
        Path file = workspace.temporaryFile();
        try {
            return new Answer(
                    sender.send(request::build, file, AccessTokens::failure).statusCode(), parse(file));
        } finally {
            Spool.remove(file);
        }
    }

    private static JsonNode parse(Path file) {
        try (InputStream bytes = Files.newInputStream(file)) {
            return JSON.readTree(bytes.readNBytes(MAX_ANSWER_BYTES));
        } catch (IOException e) {
            return MissingNode.getInstance();
        }
    }

    private static Failure failure(Message problem) {
        return new Failure(ErrorCode.HTTP_ERROR, "The server at 'token_url' {}", problem);
    }
}
