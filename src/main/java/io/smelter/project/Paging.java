package io.smelter.project;

/** How a URL source gets from one page to the next. */
public sealed interface Paging {

    record None() implements Paging {}

    /** By the {@code Link} header. */
    record Link() implements Paging {}

    /** By a URL in the body. */
    record Next(JsonPath path) implements Paging {}

    /** By a value in the body, which is sent back in a query parameter. */
    record Token(JsonPath path, String param) implements Paging {}

    /** By counting pages, until one is empty. */
    record Numbered(String param) implements Paging {}

    /** By counting records, until a page is empty. */
    record Offset(String param) implements Paging {}
}
