package io.smelter.source.csv.scan;

import io.smelter.source.TextShape;
import io.smelter.source.csv.CsvLayout;
import io.smelter.source.scan.FileSplit;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;

/**
 * What {@link CsvScanner} has found in a file, or in a split of it.
 *
 * @param isRegular whether every row is regular; the line ends may still be mixed
 * @param rows the number of rows, if the file is regular
 * @param shapes one for each field, in order
 */
record CsvScanResult(
        CsvLayout layout, boolean isRegular, boolean hasLf, boolean hasCrLf, long rows, List<TextShape> shapes) {

    /** Gives the result that proves nothing. */
    static CsvScanResult unknown(CsvLayout layout) {
        return new CsvScanResult(layout, false, false, false, 0, layout.unknownShapes());
    }

    /** Scans the files in splits, on all cores. A file that turns out irregular is scanned again in one piece. */
    static List<CsvScanResult> all(List<CsvLayout> layouts, int splitBytes, Runnable checkCancelled) {
        List<Optional<CsvScanResult>> regular = layouts.parallelStream()
                .map(layout -> inSplits(layout, splitBytes, checkCancelled))
                .toList();
        return IntStream.range(0, layouts.size())
                .mapToObj(i -> regular.get(i).orElseGet(() -> CsvScanner.ofWhole(layouts.get(i), checkCancelled)))
                .toList();
    }

    /** A regular split ends outside quotes, which proves that the next one starts at a row. */
    private static Optional<CsvScanResult> inSplits(CsvLayout layout, int splitBytes, Runnable checkCancelled) {
        if (!CsvScanner.mayBeRegular(layout)) {
            return Optional.empty();
        }
        AtomicBoolean irregular = new AtomicBoolean();

        return FileSplit.cut(layout.file(), splitBytes).parallelStream()
                .filter(split -> !irregular.get())
                .map(split -> CsvScanner.ofSplit(layout, split, checkCancelled))
                .peek(scanned -> irregular.compareAndSet(false, !scanned.isRegular()))
                .reduce(CsvScanResult::and)
                .filter(whole -> !irregular.get());
    }

    private CsvScanResult and(CsvScanResult next) {
        return new CsvScanResult(
                layout,
                isRegular && next.isRegular,
                hasLf || next.hasLf,
                hasCrLf || next.hasCrLf,
                rows + next.rows,
                IntStream.range(0, shapes.size())
                        .mapToObj(i -> shapes.get(i).and(next.shapes.get(i)))
                        .toList());
    }

    /** Says whether DuckDB will give exactly one row for each line under the header. */
    boolean isReadableInPlace() {

        return isRegular && !(hasLf && hasCrLf) && rows > 0;
    }
}
