package io.smelter.project;

/** How a URL source gets from one page to the next. */
public sealed interface Paging {

    record None() implements Paging {}

    /** Follows the {@code Link} header. */
    record Link() implements Paging {}

    /** Follows a URL in the body. */
    record Next(JsonPath path) implements Paging {}

    /** Sends a value from the body back in a query parameter. */
    record Token(JsonPath path, String param) implements Paging {}

    /** Counts pages, until one is empty. */
    record Numbered(String param) implements Paging {}

    /** Counts records, until a page is empty. */
    record Offset(String param) implements Paging {}
}
