package io.smelter.source.record;

import static io.smelter.sql.Names.fold;

import io.smelter.source.DataFile;
import io.smelter.source.Trace;
import io.smelter.sql.Json;
import io.smelter.sql.SqlType;
import io.smelter.warehouse.Column;
import io.smelter.warehouse.Dialect;
import io.smelter.warehouse.Rows;
import java.io.IOException;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The rows of several files, as text with its trace. */
final class RecordRows implements Rows {
    private final List<Profile> profiles;
    private final List<Function<Field, String>> spellings;
    private final Map<String, Integer> positions = new HashMap<>();
    private final List<Column> columns;
    private final Iterator<Contents<FileRow>> files;
    private @Nullable OpenFile current;
    private long count;

    private record OpenFile(DataFile file, Cursor<FileRow> rows) {}

    RecordRows(List<Contents<FileRow>> files, List<Profile> profiles, Dialect dialect) {
        this.profiles = profiles;
        this.spellings = profiles.stream().map(Profile::spelling).toList();
        this.columns = Stream.concat(
                        IntStream.range(0, profiles.size())
                                .mapToObj(i -> dialect.column(RecordBatch.alias(i), SqlType.TEXT)),
                        Trace.columns(dialect).stream())
                .toList();
        this.files = files.iterator();
        profiles.forEach(profile -> positions.put(fold(profile.name()), positions.size()));
    }

    /** In a column with a declared type other than text, an error is one more bad value, which rules can mend. */
    static boolean rejectsRow(Field field, Profile column) {
        return field.kind() == Field.Kind.ERROR && !(column.isDeclared() && column.isParsed());
    }

    @Override
    public List<Column> columns() {
        return columns;
    }

    long count() {
        return count;
    }

    @Override
    public @Nullable Object @Nullable [] next() {
        while (current != null || files.hasNext()) {
            OpenFile open = current != null ? current : open(files.next());
            current = open;
            try {
                FileRow row = open.rows().next();
                if (row != null) {
                    count++;
                    return values(open.file(), row);
                }
            } catch (IOException e) {
                throw open.file().unreadable(e);
            }
            close();
        }
        return null;
    }

    private static OpenFile open(Contents<FileRow> contents) {
        try {
            return new OpenFile(contents.file(), contents.opener().open());
        } catch (IOException e) {
            throw contents.file().unreadable(e);
        }
    }

    private @Nullable Object[] values(DataFile file, FileRow row) {
        @Nullable Object[] values = new Object[columns.size()];
        if (row instanceof FileRow.Flawed flawed) {
            values[traceIndex(Trace.REASON)] = flawed.reason();
            values[traceIndex(Trace.RECORD)] = flawed.whole();
        } else {
            fill(values, ((FileRow.Sound) row).fields());
        }
        values[traceIndex(Trace.FILE)] = file.name();
        values[traceIndex(Trace.LINE)] = row.place();
        return values;
    }

    private void fill(@Nullable Object[] values, List<Field> fields) {
        for (Field field : fields) {
            Integer at = positions.get(fold(field.name()));
            if (at == null || field.kind() == Field.Kind.NULL) {
                continue;
            }
            if (rejectsRow(field, profiles.get(at))) {
                Map<String, String> whole = new LinkedHashMap<>();
                fields.forEach(each -> whole.put(each.name(), each.text()));
                values[traceIndex(Trace.REASON)] =
                        "has an error, or a formula that was never calculated, under '" + field.name() + "'";
                values[traceIndex(Trace.RECORD)] = Json.write(whole);
            } else {
                values[at] = spellings.get(at).apply(field);
            }
        }
    }

    private int traceIndex(String name) {
        return profiles.size() + Trace.ALL.indexOf(name);
    }

    @Override
    public void close() {
        OpenFile open = current;
        current = null;
        if (open != null) {
            try {
                open.rows().close();
            } catch (IOException e) {
                throw open.file().unreadable(e);
            }
        }
    }
}
