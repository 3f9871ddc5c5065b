package io.smelter.project;

import io.smelter.error.Place;
import java.net.URI;
import java.util.Set;

/**
 * A URL to notify of finished runs. Its URL is usually a secret, so no message quotes it.
 *
 * @param when the statuses to notify of
 */
public record Webhook(Place place, URI url, Set<String> when) {

    @Override
    public String toString() {
        return "the webhook at " + place;
    }
}
