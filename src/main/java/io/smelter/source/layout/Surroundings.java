package io.smelter.source.layout;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * Sorts the lines around a header. A line above it is one of three things:
 *
 * <ul>
 *   <li>A misplaced row, which is rejected. It has the shape of a row, and either no empty line parts it from the header,
 *       or it has numbers and dates just where the rows have them.
 *   <li>A line that has the shape of a row and nothing else of one. It is passed over, with a warning.
 *   <li>A title or a note, which is passed over.
 * </ul>
 *
 * @param underline the line of dashes under the header, or 0 without one
 */
public record Surroundings(Set<Long> misplacedRows, List<Long> passedOver, long underline) {
    static final Surroundings NONE = new Surroundings(Set.of(), List.of(), 0);

    public static Surroundings of(CandidateLayout table) {
        if (!table.hasHeader()) {
            return NONE;
        }
        List<Integer> typed = table.headerIndex() > 0 ? table.typedColumns() : List.of();
        Set<Long> misplaced = new HashSet<>();
        List<Long> passedOver = new ArrayList<>();
        boolean isAttached = true;
        for (int index = table.headerIndex() - 1; index >= 0; index--) {
            Line line = table.records().get(index);
            boolean isFull = isFull(table, index);
            isAttached &= isFull && !table.followsEmptyLine(index + 1);
            if (isAttached || (isFull && hasValuesIn(typed, line.fields()))) {
                misplaced.add(line.number());
            } else if (isFull && table.width() > 1) {
                passedOver.add(0, line.number());
            }
        }
        return new Surroundings(
                misplaced,
                passedOver,
                table.isUnderlined()
                        ? table.records().get(table.headerIndex() + 1).number()
                        : 0);
    }

    private static boolean isFull(CandidateLayout table, int index) {
        List<String> fields = table.records().get(index).fields();
        long filled = Fields.filledCount(fields);
        // Above a lone column a title has the shape of a row, so only the first line may be one.
        return fields.size() >= table.width()
                && Fields.filledWidth(fields) <= table.header().size()
                && filled * 2 > table.width()
                && (filled > 1 || index > 0);
    }

    /** Leaves out a table of two columns that ends in its values, since notes such as "Exported,2026-01-31" look the same. */
    private static boolean hasValuesIn(List<Integer> typed, List<String> fields) {
        return !(typed.equals(List.of(1)) && Fields.filledWidth(fields) == 2)
                && typed.stream()
                        .anyMatch(position -> CellKind.of(fields, position).isTyped())
                && typed.stream().noneMatch(position -> CellKind.of(fields, position) == CellKind.WORD);
    }

    /** Says whether a reader may simply skip to the line under the header. */
    public boolean isPlain() {
        return misplacedRows.isEmpty() && underline == 0;
    }
}
