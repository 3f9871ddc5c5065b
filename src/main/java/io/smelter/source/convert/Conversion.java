package io.smelter.source.convert;

import io.smelter.source.Batch;
import io.smelter.source.Observations;
import io.smelter.source.Workspace;
import io.smelter.warehouse.Column;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;

/** Applies a table's column rules to a batch, in their order: cleansing, typing and its demands, then masks. */
public final class Conversion {
    private Conversion() {}

    /**
     * Converts the batch.
     *
     * @param decisive the columns whose faults are to be found before any other's
     */
    public static Batch apply(
            Workspace workspace, Batch read, List<ColumnConversion> wanted, Predicate<String> decisive) {
        Observations observations = workspace.observations();
        Map<String, SpellingMemory> memories = new HashMap<>();
        for (ColumnConversion column : wanted) {
            if (observations.isCutByReader(column.from().name())) {
                CutDigits.note(column, workspace);
            }
            memories.put(column.to().name(), memory(column, observations));
        }
        boolean needsIntake = wanted.stream()
                .anyMatch(column -> column.isRespelt() || column.mask() != null || Cleansing.isNeeded(column));
        Batch batch =
                needsIntake && read.session() != workspace.intake() ? IntakeTransfer.toIntake(workspace, read) : read;
        List<ColumnConversion> clear = wanted.stream()
                .map(column -> Masking.clear(column, workspace.load().dialect()))
                .map(column -> column.from(
                        Column.find(batch.columns(), column.from().name()).orElse(column.from())))
                .toList();
        Cleansing.Result cleaned = Cleansing.apply(batch, clear);
        return Masking.apply(new Typing(workspace, cleaned, memories).typed(decisive, record(batch, wanted)), wanted);
    }

    /** It goes by the column as the source has it, since cleansing turns any value into text. */
    private static SpellingMemory memory(ColumnConversion column, Observations observations) {
        boolean isStated =
                column.reading().decimalMark() != null || column.reading().format() != null;
        if (isStated) {
            observations.forgetSpellings(column.to().name());
        }
        boolean isSpelt = column.from().type().isText()
                && !observations.isTypedAtSource(column.from().name());
        return new SpellingMemory(observations, column.to().name(), isSpelt && !isStated);
    }

    /** A rejected row as it was read, by column. A table with a mask shows only what it would have landed in the clear. */
    private static Map<String, String> record(Batch batch, List<ColumnConversion> wanted) {

        Map<String, String> record = new LinkedHashMap<>();
        for (Column column : batch.columns()) {
            List<ColumnConversion> takers = wanted.stream()
                    .filter(each -> each.from().name().equals(column.name()))
                    .toList();
            if (!takers.isEmpty()) {
                record.put(
                        column.name(),
                        takers.stream().anyMatch(each -> each.mask() != null)
                                ? Masking.HIDDEN
                                : batch.session().dialect().forJson(column));
            }
        }
        return record;
    }
}
