package io.smelter.source.draft;

import io.smelter.source.convert.OutOfRangeValues;
import io.smelter.sql.SqlType;
import io.smelter.warehouse.Column;
import java.util.List;
import java.util.Optional;

/** Drafts a column that has a type in its file. It keeps that type, unless a load would then reject or cut a value. */
final class TypedColumn {

    private TypedColumn() {}

    static DraftColumn draft(StagedRows staged, Column column) {
        DraftColumn asText = DraftColumn.of(column.name(), SqlType.TEXT);
        if (staged.workspace().observations().isCutByReader(column.name())) {
            return asText.withComment("Times, kept as text: DuckDB would cut them to six digits of a second.");
        }
        Optional<OutOfRangeValues> range = OutOfRangeValues.of(column);
        List<String> invalid = range.map(values -> staged.workspace()
                        .intake()
                        .query(
                                staged.rows(column.quoted())
                                        .select(
                                                "distinct cast(" + column.quoted() + " as varchar)",
                                                "where " + values.condition() + " order by 1 limit 5")
                                        .sql(),
                                row -> row.getString(1)))
                .orElse(List.of());
        if (invalid.isEmpty()) {
            return withRoom(column);
        } else if (invalid.stream().allMatch(value -> value.endsWith("nan"))) {
            return new DraftColumn(column.name(), column.type(), invalid, null, "NaN is taken for a missing value.");
        }
        return asText.withComment("A value " + range.orElseThrow().reason() + ". To load such values as null, use "
                + column.type() + " with on_invalid: set_null.");
    }

    private static DraftColumn withRoom(Column column) {
        SqlType type = column.type();
        if (type.is(SqlType.Kind.JSON)) {
            return DraftColumn.of(column.name(), type).withComment("A value in it can be a column, with from: PATH.");
        }
        // A long fraction would leave no room for a larger number.
        boolean isTight = type.is(SqlType.Kind.DECIMAL)
                && type.scale() * 2 > type.size()
                && type.size() >= NumberColumn.LONG_DIGITS;
        return DraftColumn.of(column.name(), isTight ? SqlType.decimal(SqlType.MAX_PRECISION, type.scale()) : type);
    }
}
