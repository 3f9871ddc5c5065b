package io.smelter.cli;

/** The exit codes. */
final class Exit {
    static final int DONE = 0;
    /** A load or a query was tried, and failed. */
    static final int FAILED = 1;
    /** Nothing was tried: the usage, the project or the warehouse is at fault. */
    static final int REFUSED = 2;

    private Exit() {}
}
