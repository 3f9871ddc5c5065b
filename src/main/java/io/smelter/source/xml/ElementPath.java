package io.smelter.source.xml;

import java.util.List;
import java.util.Optional;

/**
 * A path to elements of a document, such as {@code item}, {@code items/item} or {@code items.item}. It names the last steps
 * of their place, or all of them if it starts with a slash.
 */
record ElementPath(String text, List<String> names, boolean startsAtRoot, boolean isExact) {
    static ElementPath of(String text) {
        String rest = text.replaceFirst("^(\\$\\.?|//?)", "").replaceFirst("/$", "");
        return new ElementPath(
                text, List.of(rest.split(text.contains("/") ? "/" : "\\.", -1)), text.matches("/[^/].*"), false);
    }

    /** Says whether the path is {@code //item}, which asks for the elements from all places at once. */
    boolean isAnywhere() {
        return text.startsWith("//");
    }

    /** Says whether the path leads to a place, which is given as the names from the root down. */
    boolean matches(List<String> place) {
        if (isExact) {
            return place.equals(names);
        }
        int offset = place.size() - names.size();
        boolean matches = startsAtRoot ? offset == 0 : offset >= 0;
        for (int i = names.size() - 1; matches && i >= 0; i--) {
            matches = isNamed(place.get(offset + i), names.get(i));
        }
        // A name may have a dot of its own.
        return matches || (!place.isEmpty() && isNamed(place.get(place.size() - 1), text));
    }

    private static boolean isNamed(String key, String name) {
        return name.equals("*") || key.equalsIgnoreCase(name) || localName(key).equalsIgnoreCase(name);
    }

    /** Gives the name of an element or an attribute without its prefix and its at sign. */
    static String localName(String key) {
        return key.substring(Math.max(key.indexOf(':') + 1, key.startsWith("@") ? 1 : 0));
    }

    /** Gives the path that matches only with the same letter case and prefixes. */
    ElementPath exactly() {
        return new ElementPath(text, names, startsAtRoot, true);
    }

    Optional<ElementPath> parent() {
        return names.size() < 2
                ? Optional.empty()
                : Optional.of(new ElementPath("", names.subList(0, names.size() - 1), startsAtRoot, isExact));
    }

    String lastName() {
        return localName(names.get(names.size() - 1));
    }
}
