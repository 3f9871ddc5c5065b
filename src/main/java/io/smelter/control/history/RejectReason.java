package io.smelter.control.history;

import org.jspecify.annotations.Nullable;

/** How many rows a step rejected for one reason. */
public record RejectReason(@Nullable String column, String reason, long rows) {}
