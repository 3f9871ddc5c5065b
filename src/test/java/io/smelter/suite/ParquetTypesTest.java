package io.smelter.suite;

import static java.util.stream.Collectors.joining;

import io.smelter.testing.EngineSuite;
import io.smelter.testing.FileCases;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.LocalDate;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.parquet.format.ConvertedType;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.LogicalType;
import org.apache.parquet.format.NanoSeconds;
import org.apache.parquet.format.SchemaElement;
import org.apache.parquet.format.TimeType;
import org.apache.parquet.format.TimeUnit;
import org.apache.parquet.format.Type;
import org.apache.parquet.format.Util;
import org.junit.jupiter.api.Test;

/** Parquet types that DuckDB does not write, or does not read exactly by itself. */
class ParquetTypesTest extends EngineSuite {

    /** Has DuckDB write a file, and then edits the nodes of its schema, the root aside. */
    private byte[] parquet(String select, Consumer<List<SchemaElement>> edit) throws IOException, SQLException {
        Path file = sandbox.options().data().resolve(".parquet");
        try (Connection duckDb = DriverManager.getConnection("jdbc:duckdb:");
                Statement statement = duckDb.createStatement()) {
            statement.execute("copy (" + select + ") to '" + file + "' (format parquet, dictionary_size_limit 0)");
        }
        byte[] bytes = Files.readAllBytes(file);
        ByteBuffer tail = ByteBuffer.wrap(Arrays.copyOfRange(bytes, bytes.length - 8, bytes.length))
                .order(ByteOrder.LITTLE_ENDIAN);
        int start = bytes.length - 8 - tail.getInt(0);
        FileMetaData metadata = Util.readFileMetaData(new ByteArrayInputStream(bytes, start, bytes.length));
        edit.accept(metadata.getSchema().subList(1, metadata.getSchemaSize()));
        metadata.getRow_groups()
                .forEach(group -> group.getColumns()
                        .forEach(column -> column.getMeta_data().unsetStatistics()));
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        out.write(bytes, 0, start);
        Util.writeFileMetaData(metadata, out);
        out.write(tail.putInt(0, out.size() - start).array());
        return out.toByteArray();
    }

    private static Consumer<List<SchemaElement>> decimal(int precision, int scale) {
        return nodes -> nodes.get(nodes.size() - 1)
                .setConverted_type(ConvertedType.DECIMAL)
                .setPrecision(precision)
                .setScale(scale);
    }

    private byte[] decimals(int scale, List<BigDecimal> numbers) throws IOException, SQLException {
        return parquet(
                numbers.stream()
                        .map(number -> "'"
                                + HexFormat.of()
                                        .formatHex(number.setScale(scale)
                                                .unscaledValue()
                                                .toByteArray()) + "'")
                        .collect(joining(", ", "select unhex(unnest([null, ", "])) as v")),
                decimal(76, scale));
    }

    @Test
    void wideDecimalsKeepEveryDigit() throws IOException, SQLException {
        Random random = new Random(17);
        FileCases cases = new FileCases(sandbox);
        for (int scale : List.of(0, 38, 76)) {
            List<BigDecimal> numbers = IntStream.range(0, 252)
                    .mapToObj(bits -> new BigDecimal(new BigInteger(bits, random), scale))
                    .flatMap(number -> Stream.of(number, number.negate()))
                    .toList();
            cases.saved("scale" + scale + ".parquet", decimals(scale, numbers))
                    .gives(
                            "v",
                            Stream.concat(
                                            Stream.of("null"),
                                            numbers.stream()
                                                    .map(number -> number.stripTrailingZeros()
                                                            .toPlainString()))
                                    .toArray(String[]::new));
        }
        byte[] amounts = decimals(38, List.of(new BigDecimal("12345678901234567890.12"), new BigDecimal("1.234")));
        cases.saved("declared.parquet", amounts)
                .columns("v: {type: 'decimal(38,2)', decimal: ','}")
                .allowingRejects()
                .gives("v", "null", "12345678901234567890.12")
                .rejects("declared.parquet:3: v");
        cases.saved("nested.parquet", parquet("select ['a'::blob] as v", decimal(76, 38)))
                .fails("Column 'v' has a decimal that cannot be read exactly");
        cases.verify();
    }

    /** Gives SQL for one INT96 value. A blob of eight bytes is stored after its length, which makes twelve. */
    private static String int96(String day, long nanos) {
        ByteBuffer rest = ByteBuffer.allocate(8)
                .order(ByteOrder.LITTLE_ENDIAN)
                .putInt((int) nanos)
                .putInt((int) LocalDate.parse(day).toEpochDay() + 2_440_588);
        return "unhex('" + HexFormat.of().formatHex(rest.array()) + "')";
    }

    @Test
    void nanosecondsAreKeptOrCutWithAWarning() throws IOException, SQLException {
        Consumer<List<SchemaElement>> int96 =
                nodes -> nodes.get(nodes.size() - 1).setType(Type.INT96);
        // The length of 8 is read as the lowest nanoseconds, and each step of the rest as 2^32 of them.
        String near = int96("2026-01-01", 1);
        String far = int96("9999-12-31", 1);
        FileCases cases = new FileCases(sandbox);
        cases.saved("near.parquet", parquet("select " + near + " as v", int96))
                .columns("v: text")
                .gives("v", "2026-01-01 00:00:04.294967304");
        byte[] both = parquet("select unnest([" + near + ", " + far + ", null]) as v", int96);
        cases.saved("far.parquet", both)
                .columns("v: text")
                .gives("v", "2026-01-01 00:00:04.294967304", "9999-12-31 00:00:04.294967304", "null");
        cases.saved("cut.parquet", both)
                .selects("cast(v as date)", "2026-01-01", "9999-12-31", "null")
                .warns("the rest are cut");
        cases.saved("listed.parquet", parquet("select [" + near + "] as v", int96))
                .columns("v: text")
                .gives("v", "[\"2026-01-01 00:00:04.294967304\"]");
        cases.saved("mixed.parquet", parquet("select [" + near + ", " + far + "] as v", int96))
                .fails("INT96 timestamps nested in 'v'");
        for (boolean isUtc : List.of(true, false)) {
            byte[] times = parquet(
                    "select 86399999999999 as v",
                    nodes -> nodes.get(0)
                            .setLogicalType(LogicalType.TIME(new TimeType(isUtc, TimeUnit.NANOS(new NanoSeconds()))))
                            .unsetConverted_type());
            cases.saved("exact_" + isUtc + ".parquet", times).columns("v: text").gives("v", "23:59:59.999999999");
            cases.saved("time_" + isUtc + ".parquet", times)
                    .gives("v", "23:59:59.999999")
                    .warns("the rest are cut");
        }
        cases.saved(
                        "zoned.parquet",
                        parquet("select {'t': timestamptz_ns '2026-01-01 23:59:59.999999999+00'} as s", nodes -> {}))
                .columns("v: {from: s.t}")
                .selects("count(v)", "1");
        cases.verify();
    }

    @Test
    void otherTypesAndNamesArrive() throws IOException, SQLException {
        FileCases cases = new FileCases(sandbox);
        cases.saved(
                        "cased.parquet",
                        parquet(
                                "select 1 as id, 2 as other, 3 as id_1",
                                nodes -> nodes.get(1).setName("ID")))
                .gives("id, ID_2, id_1", "1|2|3");
        cases.table("picked", "cased.parquet")
                .columns("lower: {from: id}, upper: {from: ID}")
                .gives("lower, upper", "1|2");
        cases.saved(
                        "inner.parquet",
                        parquet(
                                "select {'k': 1, 'other': 2} as s",
                                nodes -> nodes.get(2).setName("K")))
                .fails("Column 's' has nested fields whose names differ only in letter case");
        cases.saved(
                        "own.parquet",
                        parquet(
                                "select 18446744073709551615::ubigint as u, 'a'::enum('a') as e, timetz '01:02:03+00' as t, {'a': 1}::variant as w, [0.5::decimal(18,18)] as f",
                                nodes -> {}))
                .columns("w: text, f: text")
                .gives("u, e, t, w, f", "18446744073709551615|a|01:02:03|{\"a\":1}|[0.500000000000000000]");
        cases.verify();
    }
}
