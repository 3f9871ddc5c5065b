package io.smelter.source.layout;

import java.util.List;

/**
 * A record of delimited text, or a row of a sheet.
 *
 * @param height how many of the file's lines it takes
 */
public record Line(long number, long height, List<String> fields) {}
