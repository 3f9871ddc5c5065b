package io.smelter.source.convert;

import io.smelter.source.Batch;
import io.smelter.source.InvalidValues;
import io.smelter.source.Observations;
import io.smelter.source.Workspace;
import io.smelter.warehouse.Column;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;

/** Applies a table's column rules to a batch, in order: cleansing, type conversion and constraints, then masks. */
public final class Conversion {
    private Conversion() {}

    /**
     * Converts the batch.
     *
     * @param checkedFirst the columns whose invalid values are reported before those of any other
     */
    public static Batch apply(
            Workspace workspace, Batch read, List<ColumnConversion> conversions, Predicate<String> checkedFirst) {
        Observations observations = workspace.observations();
        Map<String, FormatHistory> histories = new HashMap<>();
        for (ColumnConversion column : conversions) {
            if (observations.isCutByReader(column.from().name())) {
                TruncatedSeconds.note(column, workspace);
            }
            histories.put(column.to().name(), history(column, observations));
        }
        InvalidValues invalid = observations.invalidValues();
        boolean needsIntake = conversions.stream()
                .anyMatch(column -> invalid.text(column.from()).isPresent()
                        || column.goesThroughText()
                        || column.mask() != null
                        || Cleansing.isNeeded(column));
        Batch moved =
                needsIntake && read.session() != workspace.intake() ? IntakeTransfer.toIntake(workspace, read) : read;
        Batch batch = needsIntake ? invalid.unpack(moved) : moved;
        List<ColumnConversion> clear = conversions.stream()
                .map(column -> Masking.clear(column, workspace.load().dialect()))
                .map(column -> column.from(
                        Column.find(batch.columns(), column.from().name()).orElse(column.from())))
                .toList();
        Cleansing.Result cleaned = Cleansing.apply(batch, clear, invalid);
        return Masking.apply(
                new TypeConverter(workspace, cleaned, histories)
                        .typed(checkedFirst, record(batch, conversions, invalid)),
                conversions);
    }

    /** Gives the column's format history. It looks at the source's type, since cleansing turns any value into text. */
    private static FormatHistory history(ColumnConversion column, Observations observations) {
        boolean isDeclared =
                column.reading().decimalMark() != null || column.reading().format() != null;
        if (isDeclared) {
            observations.forgetFormats(column.to().name());
        }
        boolean isSourceText = column.from().type().isText()
                && !observations.isTypedAtSource(column.from().name());
        return new FormatHistory(observations, column.to().name(), isSourceText && !isDeclared);
    }

    /** Gives the SQL for each field of a rejected row. Masked columns are hidden, and unloaded ones left out. */
    private static Map<String, String> record(Batch batch, List<ColumnConversion> conversions, InvalidValues invalid) {

        Map<String, String> record = new LinkedHashMap<>();
        for (Column column : batch.columns()) {
            List<ColumnConversion> uses = conversions.stream()
                    .filter(each -> each.from().name().equals(column.name()))
                    .toList();
            if (!uses.isEmpty()) {
                String value = batch.session().dialect().forJson(column);
                record.put(
                        column.name(),
                        uses.stream().anyMatch(each -> each.mask() != null)
                                ? Masking.HIDDEN
                                : invalid.text(column)
                                        .map(text -> "coalesce(to_json(" + text + "), to_json(" + value + "))")
                                        .orElse(value));
            }
        }
        return record;
    }
}
