package io.smelter.source.csv;

import io.smelter.project.FileOptions;
import io.smelter.source.input.DataFile;
import io.smelter.source.layout.Preview;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/** Looks at the start of delimited text. */
public final class CsvPreview {

    private CsvPreview() {}

    /** Splits the first lines at the separator on which most agree. Gives nothing if two do equally well. */
    public static Optional<Preview> of(DataFile file, FileOptions options) {
        CsvSample sample = CsvSample.of(file, options);
        Comparator<Preview> byAgreement = Comparator.comparing(
                        (Preview preview) -> preview.width() > 1 ? preview.linesOfWidth(preview.width()) : 0)
                .thenComparing(Preview::width);
        List<Preview> previews = CsvLayout.delimiters(file, options, List.of()).stream()
                .map(delimiter -> new Preview("", sample.records(delimiter)))
                .toList();
        Preview best = Collections.max(previews, byAgreement);
        boolean isTied = best.width() > 1
                && previews.stream()
                                .filter(other -> byAgreement.compare(other, best) == 0)
                                .count()
                        > 1;
        return isTied ? Optional.empty() : Optional.of(best);
    }
}
