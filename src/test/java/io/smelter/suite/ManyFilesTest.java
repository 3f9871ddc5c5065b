package io.smelter.suite;

import io.smelter.testing.EngineSuite;
import io.smelter.testing.FileCases;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

/** DuckDB reads a glob's plain files in one call, and each row still knows its file and line. */
class ManyFilesTest extends EngineSuite {

    @Test
    void rejectsNameTheirFileAndLine() {
        Random random = new Random(1);
        List<String> inCsv = new ArrayList<>();
        List<String> inJson = new ArrayList<>();
        long sum = 0;
        for (int file = 10; file < 70; file++) {
            String title = random.nextInt(4) == 0 ? "Sales\n\n" : "";
            StringBuilder csv = new StringBuilder(title + "n,note\n");
            StringBuilder json = new StringBuilder();
            int rows = 1 + random.nextInt(file % 20 == 0 ? 3000 : 5);
            int bad = random.nextInt(2 * rows);
            for (int row = 0; row < rows; row++) {
                String value = row == bad ? "bad" + file : "" + row;
                csv.append(value).append(",x\n");
                json.append("{\"n\": \"").append(value).append("\"}\n");
                sum += row == bad ? 0 : row;
            }
            if (bad < rows) {
                inCsv.add("c/%d.csv:%d: n 'bad%1$d'"
                        .formatted(file, bad + 2 + title.lines().count()));
                inJson.add("j/%d.jsonl:%d: n 'bad%1$d'".formatted(file, bad + 1));
            }
            String end = "\n".repeat(random.nextInt(2));
            sandbox.data("c/" + file + ".csv", (csv + end).replace("\n", random.nextBoolean() ? "\n" : "\r\n"))
                    .data("j/" + file + ".jsonl", json + end);
        }
        sandbox.data("k/1.jsonl", "{\"file_index\": 1}").data("k/2.jsonl", "{\"file_index\": 0}");

        FileCases cases = new FileCases(sandbox);
        cases.table("c", "c/*")
                .columns("n: int")
                .allowingRejects()
                .selects("sum(n)", "" + sum)
                .rejects(inCsv.toArray(String[]::new));
        cases.table("j", "j/*")
                .columns("n: int")
                .allowingRejects()
                .selects("sum(n)", "" + sum)
                .rejects(inJson.toArray(String[]::new));
        cases.table("k", "k/*").columns("f: {from: _file}").gives("f, file_index", "k/1.jsonl|1", "k/2.jsonl|0");
        cases.verify();
    }
}
