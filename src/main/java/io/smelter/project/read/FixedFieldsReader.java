package io.smelter.project.read;

import static io.smelter.sql.Names.fold;

import io.smelter.project.FixedField;
import io.smelter.project.yaml.Setting;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads the {@code at} of each column, which places it on the lines of a fixed-width file. */
final class FixedFieldsReader {
    private static final Pattern POSITIONS = Pattern.compile("([1-9]\\d{0,5})(?: *- *([1-9]\\d{0,5}))?");

    private record Placed(Setting column, FixedField field) {
        boolean isMasked() {
            return column.get("mask").isPresent();
        }

        boolean isStoredInClear() {
            return !isMasked() && column.get("store").flag(true);
        }
    }

    private FixedFieldsReader() {}

    static List<FixedField> read(Setting columns) {
        List<Placed> all = new ArrayList<>();
        for (Setting column : columns.entries()) {
            if (column.isMap()) {
                String name = column.get("from").text().orElse(column.key());
                column.get("at").as(text -> field(name, text)).ifPresent(field -> all.add(new Placed(column, field)));
            }
        }
        Map<String, FixedField> byName = new LinkedHashMap<>();
        for (Placed placed : all) {
            FixedField field = placed.field();
            FixedField first = byName.computeIfAbsent(fold(field.name()), name -> field);
            if (first.start() != field.start() || first.end() != field.end()) {
                placed.column().problem("'" + field.name() + "' already has another position. Remove 'from' or 'at'.");
            }
            all.stream()
                    .filter(other -> other.isMasked()
                            && placed.isStoredInClear()
                            && other.field().overlaps(field))
                    .findFirst()
                    .ifPresent(masked -> placed.column()
                            .problem("'" + placed.column().key() + "' would store characters of the masked column '"
                                    + masked.column().key() + "' in the clear. Mask it too, or correct 'at'."));
        }
        return List.copyOf(byName.values());
    }

    private static FixedField field(String name, String text) {
        Matcher positions = POSITIONS.matcher(text.strip());
        if (positions.matches()) {
            int first = Integer.parseInt(positions.group(1));
            int last = positions.group(2) == null ? first : Integer.parseInt(positions.group(2));
            if (first <= last) {
                return new FixedField(name, first - 1, last);
            }
        }
        throw new IllegalArgumentException(
                "'at' takes the first and the last character, counted from 1, as in 1-10. One number is one character.");
    }
}
