package io.smelter.project;

import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.util.Base64;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** How a URL source proves who is asking. No {@code toString} shows a secret. */
public sealed interface Auth {
    /** Gives its secrets, in each form in which they are sent. */
    Stream<String> secrets();

    /** HTTP's basic authentication. */
    record Basic(String user, String password) implements Auth {
        public String header() {
            return "Basic " + encoded();
        }

        private String encoded() {
            return Base64.getEncoder().encodeToString((user + ":" + password).getBytes(StandardCharsets.UTF_8));
        }

        /** Many APIs take their key as the user, with no password or a dummy one. */
        @Override
        public Stream<String> secrets() {
            return Stream.of(encoded(), password.length() <= 1 ? user : password);
        }

        @Override
        public String toString() {
            return "basic";
        }
    }

    /** The client credentials grant of OAuth 2. */
    record OAuth2(
            URI tokenUrl,
            String clientId,
            String clientSecret,
            @Nullable String scope) implements Auth {
        /** Gives the client's login, whose parts RFC 6749 wants form-encoded. */
        public Basic login() {
            return new Basic(UrlTemplate.encode(clientId), UrlTemplate.encode(clientSecret));
        }

        @Override
        public Stream<String> secrets() {
            return Stream.of(Stream.of(clientSecret), login().secrets(), Secrets.inQuery(tokenUrl.toString()))
                    .flatMap(part -> part);
        }

        @Override
        public String toString() {
            return "oauth2";
        }
    }
}
