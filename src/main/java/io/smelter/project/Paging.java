package io.smelter.project;

/** How a URL source gets from one page to the next. */
public sealed interface Paging {
    /** The definition has no {@code paging}, so an answer that tells of further pages makes the load ask. */
    record Unstated() implements Paging {}

    /** Reads the first page only, whatever it says. */
    record None() implements Paging {}

    /** Follows a URL that each page gives. */
    record Next(Pointer pointer) implements Paging {}

    /** Sends a value with each request, in a query parameter or in the body. */
    sealed interface ByParam extends Paging {
        String param();

        /** Gives its {@code type} in the definition. */
        String type();

        /** Says whether a body's placeholder of this name stands for the value. */
        default boolean fills(String placeholder) {
            return placeholder.equalsIgnoreCase(param()) || placeholder.equalsIgnoreCase(type());
        }
    }

    /** Sends back a value that each page gives. */
    record Token(Pointer pointer, String param) implements ByParam {
        @Override
        public String type() {
            return "token";
        }
    }

    /** Counts pages, until one is empty. */
    record Numbered(String param) implements ByParam {
        @Override
        public String type() {
            return "page";
        }
    }

    /** Counts records, until a page is empty. */
    record Offset(String param) implements ByParam {
        @Override
        public String type() {
            return "offset";
        }
    }

    /** Where a page has the next one's URL or token. */
    sealed interface Pointer {}

    /** The link whose {@code rel} is {@code next}, in the {@code Link} header or among the body's links. */
    record NextLink() implements Pointer {}

    record InBody(JsonPath path) implements Pointer {}

    record InHeader(String name) implements Pointer {}

    record InLastRecord(JsonPath path) implements Pointer {}
}
