package io.smelter.source;

import io.smelter.project.Table;
import io.smelter.source.store.FileSet;
import java.time.Instant;
import java.util.List;

/**
 * What one load asks of its source.
 *
 * @param loadedColumns those of the table's last load, which help to find a file's header
 * @param now when the load started: a cursor value past it is in the future
 */
public record ReadRequest(Table table, Range range, FileSet files, List<String> loadedColumns, Instant now) {}
