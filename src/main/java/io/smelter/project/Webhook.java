package io.smelter.project;

import io.smelter.error.Place;
import java.net.URI;
import java.util.Set;

/**
 * Where to tell of finished runs. Its URL is usually a secret, so no message quotes it.
 *
 * @param when the statuses to tell of
 */
public record Webhook(Place place, URI url, Set<String> when) {

    @Override
    public String toString() {
        return "the webhook at " + place;
    }
}
