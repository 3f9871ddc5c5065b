package io.smelter.project.read;

import io.smelter.project.UrlTemplate;
import io.smelter.project.Webhook;
import io.smelter.project.yaml.Setting;
import java.net.URI;
import java.net.URISyntaxException;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/** Reads an entry of {@code notify:}. */
final class WebhookReader {
    private WebhookReader() {}

    static Optional<Webhook> read(Setting entry) {
        entry.allowing("url", "when");
        Set<String> when = entry.get("when").items().stream()
                .flatMap(word -> word.oneOf("failed", "succeeded", "cancelled").stream())
                .collect(Collectors.toSet());
        // A blank URL, as from ${ALERT_URL:}, turns the webhook off.
        return entry.get("url")
                .required("\"${ALERT_URL}\"")
                .as(text -> text.isBlank() ? Optional.<URI>empty() : Optional.of(url(text)))
                .flatMap(url -> url)
                .map(url -> new Webhook(entry.place(), url, when.isEmpty() ? Set.of("failed") : when));
    }

    private static URI url(String text) {
        try {
            URI url = new URI(text.strip());
            if (UrlTemplate.isHttp(url) && url.getUserInfo() == null) {
                return url;
            }
        } catch (URISyntaxException e) {
            throw new IllegalArgumentException("'url' is malformed at character " + (e.getIndex() + 1) + ".", e);
        }
        throw new IllegalArgumentException("'url' is an http or https URL, with no user before its host.");
    }
}
