package io.smelter.suite;

import static org.assertj.core.api.Assertions.assertThat;

import io.smelter.testing.EngineSuite;
import io.smelter.testing.FileCases;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.avro.Schema;
import org.apache.avro.file.CodecFactory;
import org.apache.avro.file.DataFileWriter;
import org.apache.avro.generic.GenericDatumWriter;
import org.apache.avro.io.Encoder;
import org.apache.avro.io.EncoderFactory;
import org.junit.jupiter.api.Test;

/** Avro container files. */
class AvroTest extends EngineSuite {
    private static final String ORDER =
            "{'name': 'id', 'type': 'int'}, {'name': 'buyer', 'type': ['null', {'type': 'record', 'name': 'Buyer', 'fields': [{'name': 'email', 'type': 'string'}]}]},"
                    + " {'name': 'items', 'type': {'type': 'array', 'items': {'type': 'record', 'name': 'Item', 'fields': [{'name': 'id', 'type': 'int'}, {'name': 'sku', 'type': 'string'}]}}}";

    /** Writes records from their encoded parts: whole numbers, which also stand for counts and branches, text and bytes. */
    private static byte[] file(String codec, String fields, List<?>... records) throws IOException {
        Schema schema = new Schema.Parser()
                .parse(("{'type': 'record', 'name': 'R', 'fields': [" + fields + "]}").replace('\'', '"'));
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (DataFileWriter<Object> writer = new DataFileWriter<>(new GenericDatumWriter<>())
                .setCodec(CodecFactory.fromString(codec))
                .create(schema, bytes)) {
            for (List<?> parts : records) {
                ByteArrayOutputStream datum = new ByteArrayOutputStream();
                Encoder out = EncoderFactory.get().directBinaryEncoder(datum, null);
                for (Object part : parts) {
                    if (part instanceof String text) {
                        out.writeString(text);
                    } else if (part instanceof byte[] raw) {
                        out.writeFixed(raw);
                    } else if (part instanceof BigInteger unscaled) {
                        out.writeBytes(unscaled.toByteArray());
                    } else if (part instanceof Double number) {
                        out.writeDouble(number);
                    } else {
                        out.writeLong(((Number) part).longValue());
                    }
                }
                writer.appendEncoded(ByteBuffer.wrap(datum.toByteArray()));
                writer.sync();
            }
        }
        return bytes.toByteArray();
    }

    private static byte[] column(String type, List<?>... records) throws IOException {
        return file("null", "{'name': 'v', 'type': " + type + "}", records);
    }

    private static String logical(String stored, String name) {
        return "{'type': '" + stored + "', 'logicalType': " + name + "}";
    }

    @Test
    void everyTypeArrivesOrIsRejected() throws IOException {
        FileCases cases = new FileCases(sandbox);
        cases.saved(
                        "longs.avro",
                        column("['null', 'int', 'long']", List.of(0), List.of(1, -1), List.of(2, Long.MAX_VALUE)))
                .selects("v - 1", "null", "-2", "9223372036854775806");
        cases.saved("doubles.avro", column("'double'", List.of(0.5), List.of(Double.NaN)))
                .allowingRejects()
                .gives("v", "0.5")
                .rejects("doubles.avro:2: v 'nan'");
        cases.saved("symbols.avro", column("{'type': 'enum', 'name': 'E', 'symbols': ['A', 'B']}", List.of(1)))
                .gives("v", "B");
        cases.saved("texts.avro", column("'string'", List.of("é\uFFFD"), List.of(1, new byte[] {-23})))
                .allowingRejects()
                .gives("v", "é\uFFFD")
                .rejects("texts.avro:2: the row has a value that its Avro type does not allow, under 'v'");
        cases.saved("either.avro", column("['string', 'double']", List.of(0, "2,5"), List.of(1, 1.234)))
                .columns("v: {type: 'decimal(6,3)', decimal: ','}")
                .gives("v", "2.500", "1.234");
        cases.saved(
                        "money.avro",
                        column(
                                logical("bytes", "'decimal', 'precision': 4, 'scale': 2"),
                                List.of(BigInteger.valueOf(-1234)),
                                List.of(BigInteger.valueOf(12345))))
                .allowingRejects()
                .gives("v", "-12.34")
                .rejects("money.avro:2:");
        cases.saved(
                        "wide.avro",
                        column(
                                logical("bytes", "'decimal', 'precision': 77, 'scale': 38"),
                                List.of(new BigInteger("1234567890123456789012" + "0".repeat(36)))))
                .gives("v", "12345678901234567890.12");
        cases.saved("scaled.avro", column(logical("bytes", "'big-decimal'"), List.of(3, BigInteger.valueOf(15), 1)))
                .gives("v", "1.5");
        cases.saved("days.avro", column(logical("int", "'date'"), List.of(-1), List.of(Integer.MAX_VALUE)))
                .allowingRejects()
                .gives("v", "1969-12-31")
                .rejects("days.avro:2: v");
        cases.saved(
                        "times.avro",
                        column(logical("long", "'time-micros'"), List.of(3_723_000_001L), List.of(86_400_000_000L)))
                .columns("v: text")
                .allowingRejects()
                .gives("v", "01:02:03.000001")
                .rejects("times.avro:2:");
        cases.saved(
                        "local.avro",
                        column(
                                logical("long", "'local-timestamp-millis'"),
                                List.of(-1),
                                List.of(Long.MAX_VALUE),
                                List.of(Long.MIN_VALUE)))
                .columns("v: text")
                .gives("v", "1969-12-31 23:59:59.999", "infinity", "-infinity");
        cases.table("mended", "local.avro")
                .columns("v: {type: timestamp, on_invalid: set_null}")
                .selects("count(*), count(v)", "3|1");
        byte[] nanos = column(logical("long", "'timestamp-nanos'"), List.of(86_399_999_999_999L));
        cases.saved("nanos.avro", nanos)
                .selects("cast(v as date)", "1970-01-01")
                .warns("the rest are cut");
        cases.saved("exact.avro", nanos).columns("v: text").gives("v", "1970-01-01T23:59:59.999999999Z");
        cases.saved(
                        "ids.avro",
                        column(
                                logical("string", "'uuid'"),
                                List.of("80000000-0000-0000-0000-00000000000A"),
                                List.of("1-1-1-1-1")))
                .columns("v: text")
                .allowingRejects()
                .gives("v", "80000000-0000-0000-0000-00000000000a")
                .rejects("ids.avro:2:");
        cases.saved("spans.avro", column(logical("fixed", "'duration', 'name': 'D', 'size': 12"), List.of((Object)
                        new byte[] {1, 0, 0, 0, 2, 0, 0, 0, 4, 0, 0, 0})))
                .gives("v", "P1M2DT0.004S");
        cases.saved("unknown.avro", column(logical("long", "'furlongs'"), List.of(7)))
                .gives("v", "7");
        cases.saved(
                        "maps.avro",
                        column(
                                "{'type': 'map', 'values': ['bytes', " + logical("int", "'date'") + "]}",
                                List.of(2, "a", 0, "z", "b", 1, 0, 0)))
                .columns("v: text")
                .gives("v", "{\"a\":\"0x7A\",\"b\":\"1970-01-01\"}");
        cases.saved(
                        "cased.avro",
                        file("null", "{'name': 'id', 'type': 'int'}, {'name': 'ID', 'type': 'int'}", List.of(1, 2)))
                .gives("id, ID_2", "1|2");
        cases.verify();
    }

    @Test
    void pathsAndExplodeWorkAsInJson() throws IOException {
        sandbox.data(
                "orders.avro", file("deflate", ORDER, List.of(1, 1, "a@x", 2, 10, "p", 11, "q", 0), List.of(2, 0, 0)));
        FileCases cases = new FileCases(sandbox);
        cases.table("paths", "orders.avro")
                .columns("email: {from: buyer.email}, second: {from: 'items[1].sku'}")
                .gives("id, email, second", "1|a@x|q", "2|null|null");
        cases.table("lines", "orders.avro")
                .source("explode: items")
                .columns("order_id: {from: $.id}, line_id: {from: items.id}")
                .gives("order_id, line_id, sku", "1|10|p", "1|11|q", "2|null|null");
        cases.table("whole", "orders.avro")
                .source("raw: true")
                .columns("id: int, payload: text")
                .selects("max(id), max(payload)", "2|{\"id\":2,\"buyer\":null,\"items\":[]}");
        cases.table("doubtful", "orders.avro")
                .source("explode: items")
                .columns("id: int")
                .fails("from: $.id or from: items.id");
        cases.table("flat", "orders.avro").source("explode: buyer").fails("orders.avro", "no array at 'buyer'");
        cases.table("misspelt", "orders.avro")
                .columns("email: {from: buyer.mail}")
                .fails("no column 'buyer.mail'");
        cases.saved("tags.avro", column("{'type': 'array', 'items': 'string'}", List.of(2, "a", "b", 0)))
                .source("explode: v")
                .gives("v", "a", "b");
        cases.verify();
    }

    @Test
    void aMaskedPathLeavesNoClearCopy() throws IOException {
        sandbox.data("orders.avro", file("null", ORDER, List.of(1, 1, "ann@example.com", 0)))
                .project(
                        "bronze/t.yaml",
                        "source: {file: orders.avro}\ncolumns: {id: int, email: {from: buyer.email, mask: last4}}")
                .load();
        assertThat(sandbox.rows("select * from bronze.t"))
                .singleElement()
                .asString()
                .doesNotContain("ann@");
    }

    @Test
    void filesOfEveryCodecLoadTogether() throws IOException {
        for (String codec : List.of("null", "deflate", "snappy", "zstandard", "bzip2", "xz")) {
            sandbox.data(
                    "all/" + codec + ".avro",
                    file(
                            codec,
                            "{'name': 'n', 'type': '" + (codec.equals("snappy") ? "long" : "int") + "'}",
                            List.of(1),
                            List.of(2)));
        }
        FileCases cases = new FileCases(sandbox);
        cases.table("together", "all/*")
                .columns("file: {from: _file}")
                .selects("count(distinct \"file\"), sum(n)", "6|18");
        cases.saved("empty.avro", column("'int'")).selects("count(v)", "0");
        cases.verify();
    }

    @Test
    void noRecordIsLostWithoutAWord() throws IOException {
        byte[] whole = column("'int'", List.of(1), List.of(2));
        int block = 3 + 16;
        ByteBuffer withEmptyBlock = ByteBuffer.allocate(whole.length + block - 1)
                .put(whole, 0, whole.length - block)
                .put(new byte[2])
                .put(whole, whole.length - block - 16, block + 16);
        FileCases cases = new FileCases(sandbox);
        cases.saved("gap.avro", withEmptyBlock.array()).gives("v", "1", "2");
        cases.saved("cut.avro", Arrays.copyOf(whole, whole.length - 17)).fails("damaged or cut short");
        cases.saved("surplus.avro", column("'int'", List.of(1, 2))).fails("damaged or cut short");
        cases.saved("fake.avro", "id\n1\n").fails("not an Avro container file");
        cases.saved("long.avro", column("'string'", List.of("x".repeat(8_000_001))))
                .fails("long.avro:1", "past a limit");
        cases.saved("many.avro", column("{'type': 'array', 'items': 'null'}", List.of(1_000_001, 0)))
                .fails("past a limit");
        cases.saved(
                        "deep.avro",
                        column(
                                "['null', 'R']",
                                IntStream.rangeClosed(0, 201)
                                        .mapToObj(i -> i < 201 ? 1 : 0)
                                        .toList()))
                .fails("past a limit");
        cases.verify();
    }
}
