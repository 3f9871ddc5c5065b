package io.smelter.source.grid;

import io.smelter.source.record.FileContents;

/**
 * A sheet, or an HTML table.
 *
 * @param name what the source's setting would call it
 * @param hasFooter whether rows were left out as its footer
 */
record Grid(String name, FileContents<GridRow> rows, boolean hasFooter) {}
