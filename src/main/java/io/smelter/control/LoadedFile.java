package io.smelter.control;

/**
 * A file as it was loaded.
 *
 * @param stamp its size and times, which spare reading it again to see that its content is the same
 */
public record LoadedFile(String name, String stamp, String fingerprint) {}
