package io.smelter.source.json;

import io.smelter.source.Batch;
import io.smelter.source.input.DataFile;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;

/** Reads JSON files in two passes: the first finds their keys, and the second gives the rows. */
public interface JsonBatchReader {
    /**
     * The result of the first pass.
     *
     * @param keys the keys that become columns, in the order in which they were found
     * @param rows the number of valid rows
     * @param batch runs the second pass for these columns, which may include some that no record has
     */
    record FirstPass(List<String> keys, long rows, Function<List<String>, Batch> batch) {}

    /**
     * Runs the first pass.
     *
     * @param keysOfRow takes each row's keys in lower case; a reader may skip it if every key becomes a column
     */
    FirstPass firstPass(List<DataFile> files, Flattening flattening, Consumer<Set<String>> keysOfRow);
}
