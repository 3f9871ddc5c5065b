package io.smelter.source.grid;

import io.smelter.source.record.Contents;

/**
 * A sheet, or an HTML table.
 *
 * @param name what the source's setting would call it
 * @param hasFooter whether rows were left out as its footer
 */
record Grid(String name, Contents<GridRow> rows, boolean hasFooter) {}
