package io.smelter.source.json;

import static io.smelter.sql.Names.quote;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import io.smelter.project.FileOptions;
import io.smelter.project.Format;
import io.smelter.source.Batch;
import io.smelter.source.CharClasses;
import io.smelter.source.DataFile;
import io.smelter.source.Limits;
import io.smelter.source.TextShape;
import io.smelter.source.Trace;
import io.smelter.source.Workspace;
import io.smelter.source.record.Field;
import io.smelter.source.record.Profile;
import io.smelter.source.record.Profiles;
import io.smelter.source.record.RecordBatch;
import io.smelter.warehouse.Dialect;
import io.smelter.warehouse.Query;
import io.smelter.warehouse.Session;
import java.io.CharConversionException;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.IntStream;

/**
 * Proves, without building values, that DuckDB's reader will give exactly what Java's would: one flat object on each
 * line, and no number that it would change. It holds fractions as doubles, which give back any 15 digits.
 */
final class PlainLines {
    private static final int EXACT_DIGITS = 15;
    private static final int LONG_DIGITS = 18;
    /** With more zeros after the point, DuckDB writes an exponent. */
    private static final String TINY = "0.0000";

    private final Profiles profiles;
    private final Workspace workspace;
    private final Map<String, Key> keys = new HashMap<>();
    private long rows;

    private static final class Key {
        private final Profile profile;
        private long lastRow = -1;
        private int characters;
        private boolean hasFraction;

        Key(Profile profile) {
            this.profile = profile;
        }

        /** DuckDB drops a fraction's last zeros, which would show in text. */
        boolean isExact() {
            return !profile.respellsNumbers()
                    && (!hasFraction || profile.isParsed() || !profile.type().isText());
        }
    }

    PlainLines(Profiles profiles, Workspace workspace) {
        this.profiles = profiles;
        this.workspace = workspace;
    }

    long rows() {
        return rows;
    }

    boolean proves(List<DataFile> files, FileOptions options) {
        return options.records() == null
                && options.encoding().equals(StandardCharsets.UTF_8)
                && files.size() <= Limits.FILES_IN_PLACE
                && files.stream().allMatch(this::isPlain)
                && !keys.isEmpty()
                && keys.values().stream().allMatch(Key::isExact);
    }

    private boolean isPlain(DataFile file) {
        if (file.format() != Format.JSONL || DataFile.isPattern(file.path().toString())) {
            return false;
        }
        try (PlainBytes bytes = new PlainBytes(Files.newInputStream(file.path()));
                JsonParser parser = Trees.PARSERS.createParser(bytes)) {
            long line = 0;
            for (JsonToken token; (token = parser.nextToken()) != null; rows++) {
                workspace.load().requireNotCancelled();
                line++;
                if (token != JsonToken.START_OBJECT
                        || parser.currentTokenLocation().getLineNr() != line
                        || !isFlat(parser)
                        || parser.currentLocation().getLineNr() != line) {
                    return false;
                }
            }
            return line > 0 && bytes.arePlain();
        } catch (JsonProcessingException | CharConversionException e) {
            return false;
        } catch (IOException e) {
            throw file.unreadable(e);
        }
    }

    private boolean isFlat(JsonParser parser) throws IOException {
        for (String name; (name = parser.nextFieldName()) != null; ) {
            Key key = keys.get(name);
            if (key == null) {
                key = new Key(profiles.of(name));
                keys.put(name, key);
                if (name.isEmpty() || !key.profile.name().equals(name) || keys.size() > Limits.COLUMNS) {
                    return false;
                }
            }
            if (key.lastRow == rows || !isPlainValue(parser, key)) {
                return false;
            }
            key.lastRow = rows;
        }
        return true;
    }

    private static boolean isPlainValue(JsonParser parser, Key key) throws IOException {
        JsonToken token = parser.nextToken();
        if (token.isStructStart()) {
            return false;
        }
        if (token == JsonToken.VALUE_NULL) {
            return true;
        }
        if (key.profile.isParsed()) {
            key.characters |=
                    CharClasses.ofValue(parser.getTextCharacters(), parser.getTextOffset(), parser.getTextLength());
        }
        if (token.isNumeric()) {
            return isPlainNumber(parser.getTextCharacters(), parser.getTextOffset(), parser.getTextLength(), key);
        }
        key.profile.note(token.isBoolean() ? Field.Kind.BOOLEAN : Field.Kind.TEXT);
        return true;
    }

    private static boolean isPlainNumber(char[] text, int offset, int length, Key key) {
        int start = text[offset] == '-' ? offset + 1 : offset;
        int end = offset + length;
        int point = end;
        for (int i = start; i < end; i++) {
            if (text[i] == '.') {
                point = i;
            } else if (text[i] > '9') {
                return false;
            }
        }
        key.profile.noteNumber(point - start, Math.max(0, end - point - 1));
        if (point == end) {
            boolean isNegativeZero = start > offset && text[start] == '0';
            return end - start <= LONG_DIGITS && !isNegativeZero;
        }
        key.hasFraction = true;
        return end - start - 1 <= EXACT_DIGITS
                && !(text[start] == '0' && new String(text, start, end - start).startsWith(TINY));
    }

    Batch read(List<DataFile> files, List<String> names) {
        Session intake = workspace.intake();
        List<Profile> columns = names.stream().map(profiles::of).toList();
        Map<String, TextShape> shapes = new HashMap<>();
        keys.forEach((name, key) -> {
            if (key.profile.isParsed()) {
                shapes.put(name, CharClasses.shape(key.characters, false));
            }
        });
        Function<String, Query> query = line -> Query.of(files.stream()
                .map(file -> select(file, columns, line, intake.dialect()))
                .collect(joining("\nunion all ")));
        return RecordBatch.typed(
                intake, columns, query.apply("null"), query.apply("row_number() over ()"), rows, shapes);
    }

    private static String select(DataFile file, List<Profile> columns, String line, Dialect dialect) {
        String types = columns.stream()
                .map(column -> quote(column.name()) + ": " + (column.type().isInteger() ? "'bigint'" : "'varchar'"))
                .collect(joining(", "));
        String aliases =
                IntStream.range(0, columns.size()).mapToObj(RecordBatch::alias).collect(joining(", "));
        return ("select %s, %s from read_json(%s, format = 'newline_delimited', records = true, compression = 'uncompressed',"
                        + " hive_partitioning = false, columns = {%s}) t(%1$s)")
                .formatted(
                        aliases,
                        Trace.selectList(dialect, Map.of(Trace.FILE, dialect.text(file.name()), Trace.LINE, line)),
                        dialect.text(file.path().toString()),
                        types);
    }
}
