package io.smelter.control.history;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A check that the written table did not pass, with some of the rows that it found. */
public record FailedCheck(String check, String severity, long rows, List<Map<String, @Nullable Object>> samples) {}
