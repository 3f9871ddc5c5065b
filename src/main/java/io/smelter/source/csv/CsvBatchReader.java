package io.smelter.source.csv;

import io.smelter.source.Batch;
import io.smelter.warehouse.Column;
import java.util.List;

/** Reads the rows of delimited files whose layouts are known. */
public interface CsvBatchReader {
    /** Gives a batch of these text columns, with its size. A column that a file lacks is null in that file's rows. */
    Batch read(List<CsvLayout> files, List<Column> columns);
}
