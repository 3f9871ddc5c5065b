package io.smelter.control.queue;

import io.smelter.project.Format;
import org.jspecify.annotations.Nullable;

/**
 * The body that a push's run loads.
 *
 * @param step the number of the step that loads it
 * @param worker the process whose spool holds it, and so the only one that can load it
 * @param file its name in that spool
 * @param format the format that the request stated; absent for a zip, whose entries show it
 * @param charset the charset that the request stated, if any
 */
public record Delivery(
        int step,
        String worker,
        String file,
        @Nullable Format format,
        @Nullable String charset) {}
