package io.smelter.source.record;

import static io.smelter.sql.Names.fold;

import io.smelter.sql.Json;
import io.smelter.sql.SqlType;
import io.smelter.warehouse.Dialect;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.IntStream;

/** Formats the fields of records as rows of text columns. */
final class RecordRows {
    private final List<ColumnProfile> profiles;
    private final List<Function<Field, String>> formatters;
    private final Map<String, Integer> positions = new HashMap<>();

    private RecordRows(List<ColumnProfile> profiles) {
        this.profiles = profiles;
        this.formatters = profiles.stream().map(ColumnProfile::formatter).toList();
        profiles.forEach(profile -> positions.put(fold(profile.name()), positions.size()));
    }

    static FileRows of(List<FileContents<FileRow>> files, List<ColumnProfile> profiles, Dialect dialect) {
        RecordRows rows = new RecordRows(profiles);
        return new FileRows(
                files.stream().map(file -> file.map(rows::row)).toList(),
                IntStream.range(0, profiles.size())
                        .mapToObj(i -> dialect.column(RecordBatch.alias(i), SqlType.TEXT))
                        .toList(),
                dialect);
    }

    /** Says whether a cell's error rejects its row. Under a declared type other than text, column rules handle it. */
    static boolean rejectsRow(Field field, ColumnProfile column) {
        return field.kind() == Field.Kind.ERROR && !(column.isDeclared() && column.isParsed());
    }

    private FileRows.Row row(FileRow record) {
        FileRows.Row row = new FileRows.Row(profiles.size(), record.place());
        if (record instanceof FileRow.Rejected rejected) {
            row.reject(rejected.reason(), rejected.whole());
        } else {
            fill(row, ((FileRow.Valid) record).fields());
        }
        return row;
    }

    private void fill(FileRows.Row row, List<Field> fields) {
        for (Field field : fields) {
            Integer at = positions.get(fold(field.name()));
            if (at == null || field.kind() == Field.Kind.NULL) {
                continue;
            }
            if (rejectsRow(field, profiles.get(at))) {
                Map<String, String> whole = new LinkedHashMap<>();
                fields.forEach(each -> whole.put(each.name(), each.text()));
                row.reject(
                        "has an error, or a formula that was never calculated, under '" + field.name() + "'",
                        Json.write(whole));
            } else {
                row.set(at, formatters.get(at).apply(field));
            }
        }
    }
}
