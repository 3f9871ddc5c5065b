package io.smelter.source.avro;

import static io.smelter.error.Message.safe;

import io.smelter.error.ErrorCode;
import io.smelter.error.Failure;
import io.smelter.project.ColumnRule;
import io.smelter.project.FileOptions;
import io.smelter.project.JsonPath;
import io.smelter.project.Table;
import io.smelter.project.validate.MaskedPaths;
import io.smelter.source.record.ColumnProfiles;
import io.smelter.sql.Names;
import io.smelter.sql.SqlType;
import io.smelter.sql.Values;
import java.io.IOException;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import org.apache.avro.Schema;
import org.apache.avro.io.Decoder;
import org.jspecify.annotations.Nullable;

/**
 * Converts the data of one Avro schema to typed rows, wherever they come from.
 *
 * <p>The schema alone decides the columns. There is one for each field, and one for each path that a column's {@code
 * from} names. Records, arrays and maps are JSON. A union has the type that holds all its branches, or else is text.
 * With {@code explode}, each element of the array gives a row, with the element's fields beside the record's.
 */
public final class AvroRows {
    /** Names the one column of data that are not records. */
    private static final String VALUE = "value";

    /** One row. If it has a reason to be rejected, its values are null and {@code whole} is the datum, as JSON. */
    public record Row(
            List<@Nullable Object> values,
            @Nullable String rejectReason,
            @Nullable String whole) {}

    /**
     * A column of the rows.
     *
     * @param hasNanoseconds whether its values are ISO text instead of its type, so that they keep nine digits
     */
    public record AvroColumn(String name, SqlType type, boolean hasNanoseconds) {}

    /** Where a column's value is: at a path from the datum, or from the exploded array's element. */
    private record Reading(
            AvroColumn column,
            boolean inElement,
            List<JsonPath.Step> steps,
            boolean skipsRecords,
            boolean hasDecimalComma) {}

    private final Schema schema;
    private final @Nullable JsonPath explode;
    private final Table table;
    private final ColumnProfiles profiles;
    private final List<Reading> readings = new ArrayList<>();
    private final DatumDecoder decoder = new DatumDecoder();

    public AvroRows(Schema schema, FileOptions options, Table table, ColumnProfiles profiles) {
        this.schema = schema;
        this.explode = options.explode();
        this.table = table;
        this.profiles = profiles;
        List<Schema> top = branches(schema);
        List<String> outer = fields(top);
        List<Schema> elements = explode == null ? List.of() : elements(top, explode, outer);
        if (options.raw()) {
            readings.add(new Reading(
                    new AvroColumn(FileOptions.PAYLOAD, SqlType.of(SqlType.Kind.JSON), false),
                    false,
                    List.of(),
                    false,
                    false));
            outer.stream()
                    .filter(name -> isRead(name) && !name.equalsIgnoreCase(FileOptions.PAYLOAD))
                    .forEach(name -> addField(name, name, false, top));
        } else {
            List<JsonPath.Step> exploded = explode == null ? List.of() : explode.steps();
            outer.stream()
                    .filter(name -> !isSame(exploded, List.of(new JsonPath.Key(name))))
                    .forEach(name -> addField(name, name, false, top));
            addPlainValues(VALUE, false, top);
        }
        if (explode != null) {
            addElements(explode.text().replaceFirst("^\\$\\.", ""), elements, outer);
        }
        for (ColumnRule rule : table.rules().columns()) {
            if (readings.stream().noneMatch(reading -> reading.column().name().equalsIgnoreCase(rule.from()))) {
                JsonPath.parse(rule.from()).ifPresent(path -> addPath(path, top, elements, outer));
            }
        }
    }

    public List<AvroColumn> columns() {
        return readings.stream().map(Reading::column).toList();
    }

    /**
     * Decodes one datum, and gives its rows. They are made as they are read, since an array may give very many.
     *
     * @throws Failure if the datum is past the limits of a record
     * @throws IOException or an unchecked exception, if the bytes do not follow the schema
     */
    public Iterator<Row> rows(Decoder in) throws IOException {
        Object datum = decoder.decode(schema, in);
        if (decoder.invalidField() != null) {
            return rejected(
                    datum, "has a value that its Avro type does not allow, under '" + decoder.invalidField() + "'");
        }
        Object array = explode == null ? null : Datum.at(datum, explode.steps());
        if (array != null && !(array instanceof List)) {
            return rejected(datum, "has no array at '" + explode + "', which 'explode' names");
        }
        if (explode != null) {
            // Every row would otherwise repeat the array whole.
            Datum.remove(datum, explode.steps());
        }
        // A record without elements still gives one row, so that it is not lost.
        return array instanceof List<?> elements && !elements.isEmpty()
                ? elements.stream().map(element -> row(datum, element)).iterator()
                : List.of(row(datum, null)).iterator();
    }

    private Iterator<Row> rejected(@Nullable Object datum, String reason) {
        return List.of(new Row(Collections.nCopies(readings.size(), null), reason, Datum.json(datum)))
                .iterator();
    }

    private Row row(@Nullable Object datum, @Nullable Object element) {
        List<@Nullable Object> values = new ArrayList<>(readings.size());
        for (Reading reading : readings) {
            Object value = Datum.at(reading.inElement() ? element : datum, reading.steps());
            values.add(
                    value == null || (reading.skipsRecords() && value instanceof Datum.Struct)
                            ? null
                            : converted(value, reading));
        }
        return new Row(values, null, null);
    }

    private static Object converted(Object value, Reading reading) {
        return switch (reading.column().hasNanoseconds()
                ? SqlType.Kind.TEXT
                : reading.column().type().kind()) {
            case JSON -> Datum.json(value);
            case TEXT ->
                value instanceof Number && reading.hasDecimalComma()
                        ? Values.format(value).replace('.', ',')
                        : Values.format(value);
            case DECIMAL -> value instanceof BigDecimal ? value : BigDecimal.valueOf(((Number) value).longValue());
            case TIMESTAMP -> value instanceof LocalDate date ? date.atStartOfDay() : value;
            default -> value;
        };
    }

    private List<Schema> elements(List<Schema> top, JsonPath array, List<String> outer) {
        List<Schema> elements =
                array.steps().isEmpty() ? List.of() : at(at(top, array.steps()), List.of(new JsonPath.Index(0)));
        if (elements.isEmpty()) {
            throw new Failure(
                    ErrorCode.COLUMN_MISSING,
                    "The records have no array at '{}', which 'explode' names. They have {}.",
                    safe(array),
                    Names.abridgeQuoted(outer));
        }
        MaskedPaths.of(table, outer.stream().map(Names::fold).collect(Collectors.toSet()), UnaryOperator.identity())
                .exposure()
                .ifPresent(sentence -> {
                    throw new Failure(ErrorCode.UNMASKED_VALUES, "{}", safe(sentence));
                });
        return elements;
    }

    /** Adds the elements' fields. One that the outer record has too is named by its path. */
    private void addElements(String array, List<Schema> elements, List<String> outer) {
        for (String name : fields(elements)) {
            boolean isShared = Names.contains(outer, name);
            if (isShared && isRead(name)) {
                throw new Failure(
                        ErrorCode.AMBIGUOUS_LAYOUT,
                        "Both the records and their elements have '{}'. Say which the column is: from: $.{} or from: {}.{}",
                        safe(name),
                        safe(name),
                        safe(array),
                        safe(name));
            }
            addField(isShared ? array + "." + name : name, name, true, elements);
        }
        addPlainValues(array, true, elements);
    }

    private void addField(String column, String field, boolean inElement, List<Schema> parent) {
        // A field that a column takes as $.name is not loaded a second time.
        if (isRead(column) || !isRead("$." + column)) {
            List<JsonPath.Step> steps = List.of(new JsonPath.Key(field));
            add(column, at(parent, steps), inElement, steps, false);
        }
    }

    private void addPlainValues(String name, boolean inElement, List<Schema> branches) {
        List<Schema> plain = branches.stream()
                .filter(branch -> branch.getType() != Schema.Type.RECORD)
                .toList();
        if (!valued(plain).isEmpty()) {
            add(name, plain, inElement, List.of(), true);
        }
    }

    /** Adds a path that leads somewhere. One that passes through the exploded array continues in the element. */
    private void addPath(JsonPath path, List<Schema> top, List<Schema> elements, List<String> outer) {
        List<JsonPath.Step> steps = path.steps();
        int depth = explode == null ? 0 : explode.steps().size();
        boolean isThroughArray =
                explode != null && steps.size() >= depth && isSame(steps.subList(0, depth), explode.steps());
        boolean inElement = isThroughArray
                || (explode != null
                        && (steps.isEmpty()
                                || (steps.get(0) instanceof JsonPath.Key key && !Names.contains(outer, key.name()))));
        List<JsonPath.Step> rest = isThroughArray ? steps.subList(depth, steps.size()) : steps;
        List<Schema> found = at(inElement ? elements : top, rest);
        if (!found.isEmpty()) {
            add(path.text(), found, inElement, rest, false);
        }
    }

    private void add(
            String name, List<Schema> branches, boolean inElement, List<JsonPath.Step> steps, boolean skipsRecords) {
        List<Scalar> scalars = valued(branches).stream().map(Scalar::of).toList();
        Optional<SqlType> common = scalars.stream().map(Scalar::type).findFirst();
        for (Scalar scalar : scalars) {
            common = common.flatMap(type -> type.widenedFor(scalar.type()));
        }
        SqlType type = common.orElse(
                scalars.stream().anyMatch(scalar -> scalar.type().is(SqlType.Kind.JSON))
                        ? SqlType.of(SqlType.Kind.JSON)
                        : SqlType.TEXT);
        boolean hasNanoseconds = type.hasTime() && scalars.stream().anyMatch(Scalar::hasNanoseconds);
        readings.add(new Reading(
                new AvroColumn(name, type, hasNanoseconds),
                inElement,
                steps,
                skipsRecords,
                profiles.of(name).hasDecimalComma()));
    }

    private boolean isRead(String name) {
        return table.rules().columns().stream().anyMatch(rule -> rule.from().equalsIgnoreCase(name));
    }

    private static boolean isSame(List<JsonPath.Step> one, List<JsonPath.Step> other) {
        return one.toString().equalsIgnoreCase(other.toString());
    }

    private static List<Schema> branches(Schema schema) {
        return schema.getType() == Schema.Type.UNION ? schema.getTypes() : List.of(schema);
    }

    private static List<Schema> valued(List<Schema> branches) {
        return branches.stream()
                .filter(branch -> branch.getType() != Schema.Type.NULL)
                .toList();
    }

    private static List<String> fields(List<Schema> branches) {
        return branches.stream()
                .filter(branch -> branch.getType() == Schema.Type.RECORD)
                .flatMap(record -> record.getFields().stream())
                .map(Schema.Field::name)
                .distinct()
                .toList();
    }

    /** Gives the types that a path may lead to. */
    private static List<Schema> at(List<Schema> start, List<JsonPath.Step> steps) {
        List<Schema> found = start;
        for (JsonPath.Step step : steps) {
            found = found.stream()
                    .flatMap(parent -> part(parent, step).stream())
                    .flatMap(part -> branches(part).stream())
                    .distinct()
                    .toList();
        }
        return found;
    }

    private static Optional<Schema> part(Schema parent, JsonPath.Step step) {
        if (step instanceof JsonPath.Key key && parent.getType() == Schema.Type.RECORD) {
            return Optional.ofNullable(Datum.field(parent, key.name())).map(Schema.Field::schema);
        } else if (step instanceof JsonPath.Key && parent.getType() == Schema.Type.MAP) {
            return Optional.of(parent.getValueType());
        }
        return step instanceof JsonPath.Index && parent.getType() == Schema.Type.ARRAY
                ? Optional.of(parent.getElementType())
                : Optional.empty();
    }
}
