package io.smelter.project;

import java.nio.charset.Charset;
import org.jspecify.annotations.Nullable;

/**
 * How to read a source's files, wherever they come from.
 *
 * @param delimiter absent where the header is to show it
 */
public record FileOptions(Charset encoding, @Nullable String delimiter, boolean header) {}
