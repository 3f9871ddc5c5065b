package io.smelter.bench;

import static org.assertj.core.api.Assertions.assertThat;

import io.smelter.testing.Sandbox;
import io.smelter.testing.Service;
import io.smelter.testing.TestEngine;
import java.io.IOException;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.avro.Schema;
import org.apache.avro.file.CodecFactory;
import org.apache.avro.file.DataFileReader;
import org.apache.avro.file.DataFileWriter;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.generic.GenericDatumWriter;
import org.apache.avro.generic.GenericRecord;
import org.apache.poi.hssf.eventusermodel.HSSFEventFactory;
import org.apache.poi.hssf.eventusermodel.HSSFRequest;
import org.apache.poi.hssf.record.CellValueRecordInterface;
import org.apache.poi.hssf.usermodel.HSSFCellStyle;
import org.apache.poi.hssf.usermodel.HSSFRow;
import org.apache.poi.hssf.usermodel.HSSFSheet;
import org.apache.poi.hssf.usermodel.HSSFWorkbook;
import org.apache.poi.poifs.filesystem.POIFSFileSystem;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Avro and xls at two sizes each, against their library's bare parse. {@code -Dshrink=100} divides the sizes. */
class AvroAndXlsBenchmark {
    private static final int SHRINK = Integer.getInteger("shrink", 1);
    private static final List<String> NAMES = List.of("id", "name", "amount", "day", "quantity");
    private static final Schema SALE = new Schema.Parser().parse("""
    {"type": "record", "name": "Sale", "fields": [{"name": "id", "type": "int"}, {"name": "name", "type": "string"},
      {"name": "amount", "type": {"type": "bytes", "logicalType": "decimal", "precision": 12, "scale": 2}},
      {"name": "day", "type": {"type": "int", "logicalType": "date"}}, {"name": "quantity", "type": ["null", "int"]}]}""");

    @FunctionalInterface
    private interface Generator {
        void write(Path file, int rows) throws IOException;
    }

    @FunctionalInterface
    private interface BareParser {
        long countRows(Path file) throws IOException;
    }

    @Test
    void avro(@TempDir Path folder) throws Exception {
        compare(
                folder,
                "avro",
                List.of(100_000, 1_000_000),
                AvroAndXlsBenchmark::writeAvro,
                AvroAndXlsBenchmark::parseAvro);
    }

    @Test
    void xls(@TempDir Path folder) throws Exception {
        compare(folder, "xls", List.of(6_500, 65_000), AvroAndXlsBenchmark::writeXls, AvroAndXlsBenchmark::parseXls);
    }

    private static void compare(Path folder, String format, List<Integer> sizes, Generator generator, BareParser parser)
            throws Exception {
        try (Sandbox sandbox = Bench.sandbox(TestEngine.DUCKDB, folder);
                Service service = new Service(sandbox)) {
            for (int size : sizes) {
                int rows = size / SHRINK;
                String table = "sales" + rows;
                Path file = sandbox.options().data().resolve(table + "." + format);
                generator.write(file, rows);
                sandbox.project(
                        "bronze/" + table + ".yaml",
                        "source: {file: " + file.getFileName()
                                + "}\ncolumns: {id: int, name: text, amount: 'decimal(12,2)', day: date, quantity: int}");
                Stopwatch watch = new Stopwatch();
                watch.rounds(3, 5, () -> {
                    watch.time(
                            "bare parse",
                            () -> assertThat(parser.countRows(file)).isEqualTo(rows));
                    watch.time(
                            "request",
                            () -> assertThat(Bench.rows(
                                            Bench.load(service, "{\"select\": [\"bronze." + table + "\"]}"), "read"))
                                    .isEqualTo(rows));
                });
                assertThat(service.get("/api/tables/bronze." + table).getLong("rowCount"))
                        .isEqualTo(rows);
                watch.report(rows + " rows of " + format, "bare parse");
            }
        }
    }

    private static void writeAvro(Path file, int rows) throws IOException {
        try (DataFileWriter<GenericRecord> writer = new DataFileWriter<GenericRecord>(new GenericDatumWriter<>())
                .setCodec(CodecFactory.deflateCodec(6))
                .create(SALE, file.toFile())) {
            GenericRecord sale = new GenericData.Record(SALE);
            for (int i = 0; i < rows; i++) {
                sale.put("id", i);
                sale.put("name", "Customer " + i % 50_000);
                sale.put("amount", ByteBuffer.wrap(BigInteger.valueOf(i).toByteArray()));
                sale.put("day", 18_262 + i % 2000);
                sale.put("quantity", i % 20);
                writer.append(sale);
            }
        }
    }

    private static long parseAvro(Path file) throws IOException {
        long rows = 0;
        try (DataFileReader<GenericRecord> reader = new DataFileReader<>(file.toFile(), new GenericDatumReader<>())) {
            for (GenericRecord sale : reader) {
                rows += sale.get("id") == null ? 0 : 1;
            }
        }
        return rows;
    }

    private static void writeXls(Path file, int rows) throws IOException {
        try (HSSFWorkbook book = new HSSFWorkbook()) {
            HSSFSheet sheet = book.createSheet("Sales");
            HSSFCellStyle date = book.createCellStyle();
            date.setDataFormat(book.createDataFormat().getFormat("yyyy-mm-dd"));
            HSSFRow header = sheet.createRow(0);
            NAMES.forEach(name -> header.createCell(NAMES.indexOf(name)).setCellValue(name));
            for (int i = 0; i < rows; i++) {
                HSSFRow row = sheet.createRow(i + 1);
                row.createCell(0).setCellValue(i);
                row.createCell(1).setCellValue("Customer " + i % 50_000);
                row.createCell(2).setCellValue(i / 100.0);
                row.createCell(3).setCellValue(43_831 + i % 2000);
                row.getCell(3).setCellStyle(date);
                row.createCell(4).setCellValue(i % 20);
            }
            book.write(file.toFile());
        }
    }

    private static long parseXls(Path file) throws IOException {
        AtomicLong cells = new AtomicLong();
        HSSFRequest request = new HSSFRequest();
        request.addListenerForAllRecords(record -> cells.addAndGet(record instanceof CellValueRecordInterface ? 1 : 0));
        try (POIFSFileSystem compound = new POIFSFileSystem(file.toFile(), true)) {
            new HSSFEventFactory().processWorkbookEvents(request, compound);
        }
        return cells.get() / NAMES.size() - 1;
    }
}
