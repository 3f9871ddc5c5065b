package io.smelter.control.queue;

import io.smelter.project.Format;

/**
 * The body that a push's run loads.
 *
 * @param step the number of the step that loads it
 * @param worker the process whose spool holds it, and so the only one that can load it
 * @param file its name in that spool
 * @param format the format that the request stated
 */
public record Delivery(int step, String worker, String file, Format format) {}
