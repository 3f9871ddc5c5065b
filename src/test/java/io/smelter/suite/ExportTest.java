package io.smelter.suite;

import static org.assertj.core.api.Assertions.assertThat;

import io.smelter.app.Exports;
import io.smelter.project.Format;
import io.smelter.testing.EngineSuite;
import io.smelter.warehouse.Warehouse;
import io.smelter.warehouse.engine.Engines;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Rows and rejects as files. */
class ExportTest extends EngineSuite {

    private static List<String> lines(Exports.Export export) throws IOException {
        try (InputStream content = export.content()) {
            return new String(content.readAllBytes(), StandardCharsets.UTF_8)
                    .lines()
                    .toList();
        }
    }

    private static List<String> parquet(Exports.Export export, String values, Path folder) throws Exception {
        Path file = folder.resolve(export.name());
        try (InputStream content = export.content()) {
            Files.copy(content, file);
        }
        try (Warehouse duckDb = Engines.inMemory(new Warehouse.Options(1, List.of(), null, null))) {
            return duckDb.read(session -> session.query(
                    "select concat_ws('|', " + values + ") from '" + file + "'", row -> row.getString(1)));
        }
    }

    @Test
    void csvHoldsNoFormulaAndParquetKeepsTypes(@TempDir Path folder) throws Exception {
        sandbox.project(
                        "bronze/t.yaml",
                        "source: {file: t.csv}\nkey: [id]\nmax_rejects: 1\n"
                                + "columns: {id: int, amount: 'decimal(20,2)', seen: timestamp, sent: timestamptz, opens: time}")
                .project(
                        "silver/total.sql",
                        "/*---\nwrite: view\n---*/\nselect sum(cast(id as bigint)) + 9007199254740987 as n from bronze.t")
                .data("t.csv", """
                        id,amount,seen,sent,opens,@note
                        3,,,,,-2+3
                        1,-123456789012345678.91,2026-01-31 01:02:03.456,2026-01-31T03:00:00+02:00,08:30,=1+1
                        2,,,,,-5
                        =x,,,,,é
                        """)
                .load();
        Exports exports = sandbox.smelter().exports();

        List<String> csv = lines(exports.rows("bronze.t", Format.CSV));
        assertThat(csv).hasSize(4);
        assertThat(csv.get(0)).startsWith("id,amount,seen,sent,opens,'@note,");
        assertThat(csv.get(1))
                .startsWith("1,-123456789012345678.91,2026-01-31T01:02:03.456,")
                .contains(",'=1+1,");
        assertThat(csv.get(2)).startsWith("2,,,,,-5,");
        assertThat(csv.get(3)).startsWith("3,,,,,'-2+3,");
        List<String> rejects = lines(exports.rejects("bronze.t", null, Format.CSV));
        assertThat(rejects.get(0)).isEqualTo("runId,file,line,column,value,reason,row");
        assertThat(rejects.get(1)).startsWith("1,t.csv,5,id,'=x,").contains("é");

        assertThat(parquet(
                        exports.rows("bronze.t", Format.PARQUET),
                        "id + 1, amount, seen, sent, opens, \"@note\"",
                        folder))
                .containsExactly(
                        "2|-123456789012345678.91|2026-01-31 01:02:03.456|2026-01-31 01:00:00+00|08:30:00|=1+1",
                        "3|-5",
                        "4|-2+3");
        assertThat(parquet(exports.rejects("bronze.t", null, Format.PARQUET), "line, value", folder))
                .containsExactly("5|=x");
        assertThat(parquet(exports.rows("silver.total", Format.PARQUET), "n", folder))
                .containsExactly("9007199254740993");
    }

    @Test
    void noFormulaStartsInsideAField() throws IOException {
        sandbox.project("bronze/t.yaml", "source: {file: t.csv, delimiter: ',', quote: '\"'}")
                .data("t.csv", "note\na;=1+1\nb\t @c\n\"d\n+e\"\n\"f;\"\"=2\"\ng;h-i\n")
                .load();

        assertThat(String.join("\n", lines(sandbox.smelter().exports().rows("bronze.t", Format.CSV))))
                .contains("a;'=1+1,", "b\t' @c,", "\"d\n'+e\",", "\"f;'\"\"=2\",", "g;h-i,");
    }
}
