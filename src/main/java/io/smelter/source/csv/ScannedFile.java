package io.smelter.source.csv;

import io.smelter.error.Failure;
import io.smelter.source.TextShape;
import io.smelter.source.scan.FileSplit;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;

/**
 * What {@link CsvScan} has found of a file, or of a slice of it.
 *
 * @param isRegular whether it is plain but maybe for its line ends
 * @param rows how many plain ones there are, if it is regular
 * @param shapes of its columns, in order
 */
record ScannedFile(
        CsvLayout layout, boolean isRegular, boolean hasLf, boolean hasCrLf, long rows, List<TextShape> shapes) {

    /** Plain files are scanned on all cores. The others are then scanned in order, so that the first fault is named. */
    static List<ScannedFile> all(List<CsvLayout> layouts, int sliceBytes, Runnable heedCancel) {
        List<Optional<ScannedFile>> plain = layouts.parallelStream()
                .map(layout -> inSlices(layout, sliceBytes, heedCancel))
                .toList();
        return IntStream.range(0, layouts.size())
                .mapToObj(i -> plain.get(i).orElseGet(() -> CsvScan.ofWhole(layouts.get(i), heedCancel)))
                .toList();
    }

    /** A regular slice ends outside quotes, which proves that the next one starts at a row. */
    private static Optional<ScannedFile> inSlices(CsvLayout layout, int sliceBytes, Runnable heedCancel) {
        if (!CsvScan.mayBePlain(layout)) {
            return Optional.empty();
        }
        AtomicBoolean irregular = new AtomicBoolean();

        try {
            return FileSplit.cut(layout.file(), sliceBytes).parallelStream()
                    .filter(slice -> !irregular.get())
                    .map(slice -> CsvScan.ofSlice(layout, slice, heedCancel))
                    .peek(scanned -> irregular.compareAndSet(false, !scanned.isRegular()))
                    .reduce(ScannedFile::and)
                    .filter(whole -> !irregular.get());
        } catch (Failure faultOrCutQuote) {
            irregular.set(true);
            return Optional.empty();
        }
    }

    private ScannedFile and(ScannedFile next) {
        return new ScannedFile(
                layout,
                isRegular && next.isRegular,
                hasLf || next.hasLf,
                hasCrLf || next.hasCrLf,
                rows + next.rows,
                IntStream.range(0, shapes.size())
                        .mapToObj(i -> shapes.get(i).and(next.shapes.get(i)))
                        .toList());
    }

    /** Whether DuckDB will give exactly one row for each line under the header. */
    boolean isPlain() {

        return isRegular && !(hasLf && hasCrLf) && rows > 0;
    }
}
