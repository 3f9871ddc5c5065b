package io.smelter.source.grid.table;

import io.smelter.error.Message;
import io.smelter.source.record.FileContents;
import java.util.List;

/**
 * A sheet, or an HTML table.
 *
 * @param name the value of {@code sheet} or {@code selector} that chooses it
 * @param skipped a warning for each footer or row of totals that is left out of the rows
 */
public record Grid(String name, FileContents<GridRow> rows, List<Message> skipped) {}
