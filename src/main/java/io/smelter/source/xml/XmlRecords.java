package io.smelter.source.xml;

import static io.smelter.error.Message.safe;

import io.smelter.error.ErrorCode;
import io.smelter.source.input.DataFile;
import io.smelter.source.json.JsonRecord;
import io.smelter.source.record.ItemReader;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads the elements that {@code records} names. They must all be in one place, unless the path says {@code //}. */
final class XmlRecords implements ItemReader<JsonRecord> {
    private final DataFile file;
    private final XmlCursor cursor;
    private final ElementPath records;
    private final Runnable ifNone;
    private final List<String> place = new ArrayList<>();
    private List<String> firstPlace = List.of();
    private boolean isAtEnd;

    XmlRecords(DataFile file, XmlCursor cursor, ElementPath records, Runnable ifNone) {
        this.file = file;
        this.cursor = cursor;
        this.records = records;
        this.ifNone = ifNone;
    }

    @Override
    public @Nullable JsonRecord next() {
        while (!isAtEnd) {
            XmlCursor.Event event = cursor.next();
            if (event == XmlCursor.Event.START) {
                place.add(cursor.name());
                if (records.matches(place)) {
                    requireOnePlace();
                    place.remove(place.size() - 1);
                    return XmlTrees.read(cursor);
                }
            } else if (event == XmlCursor.Event.END) {
                place.remove(place.size() - 1);
            } else if (event == XmlCursor.Event.END_OF_FILE) {
                isAtEnd = true;
                if (firstPlace.isEmpty()) {
                    ifNone.run();
                }
            }
        }
        return null;
    }

    private void requireOnePlace() {
        if (firstPlace.isEmpty()) {
            firstPlace = List.copyOf(place);
        } else if (!firstPlace.equals(place)
                && !records.isAnywhere()
                && !records.names().contains("*")) {
            throw file.failure(
                    cursor.line(),
                    ErrorCode.AMBIGUOUS_LAYOUT,
                    "'{}' is in two places. Say which has the records: records: /{} or records: /{}; for all of them, records: //{}",
                    safe(records.text()),
                    String.join("/", firstPlace),
                    String.join("/", place),
                    safe(String.join("/", records.names())));
        }
    }

    @Override
    public void close() throws IOException {
        cursor.close();
    }
}
