package io.smelter.source.grid;

import io.smelter.source.record.FileContents;

/**
 * A sheet, or an HTML table.
 *
 * @param name the value of {@code sheet} or {@code selector} that chooses it
 * @param hasFooter whether rows were left out as its footer
 */
record Grid(String name, FileContents<GridRow> rows, boolean hasFooter) {}
