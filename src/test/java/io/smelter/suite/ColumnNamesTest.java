package io.smelter.suite;

import static org.assertj.core.api.Assertions.assertThat;

import io.smelter.source.SourceNames;
import io.smelter.sql.NameLimit;
import io.smelter.sql.Names;
import io.smelter.testing.Archives;
import io.smelter.testing.EngineSuite;
import io.smelter.testing.FileCases;
import org.junit.jupiter.api.Test;

/** Columns whose names a table cannot take as they are, and columns that come from folders' names. */
class ColumnNamesTest extends EngineSuite {
    private static final String LONG = "How satisfied were you".repeat(7);

    @Test
    void repeatedNamesAreNumberedAndFromTakesTheExactOne() {
        FileCases cases = new FileCases(sandbox);
        cases.file("thrice", "a,a,a_2,a\n1,2,3,4\n").gives("a, a_3, a_2, a_4", "1|2|3|4");
        cases.file("typed", "id,amount,amount\n1,5,06\n")
                .columns("amount_2: int")
                .gives("amount, amount_2", "5|6");
        cases.file("mapped", "id,ID\n1,x\n")
                .columns("a: {from: id, type: int}, b: {from: ID}")
                .gives("a, b", "1|x");
        cases.file("later", "ID,id\nx,1\n").columns("id: int").gives("id, ID_2", "1|x");
        sandbox.data("swapped/1.csv", "n,N\nlow,UP\n").data("swapped/2.csv", "N,n\nUP,low\n");
        cases.table("swapped", "swapped/*.csv").gives("n, N_2", "low|UP", "low|UP");
        cases.verify();
        sandbox.delete("data/swapped/1.csv");
        sandbox.load("bronze.swapped", "bronze.later");
        assertThat(sandbox.rows("select n, N_2 from bronze.swapped")).containsExactly("low|UP");
        assertThat(sandbox.rows("select id, ID_2 from bronze.later")).containsExactly("1|x");
    }

    @Test
    void aLongNameIsShortenedTheSameWayInEveryLoad() {
        engine.assumeRealServerFor("bulk copy into a column whose name has over 63 bytes");
        NameLimit limit = SourceNames.limit(sandbox.observer().dialect());
        String one = limit.shorten(LONG + "1");
        String two = limit.shorten(LONG + "2");
        FileCases cases = new FileCases(sandbox);
        String csv = LONG + "1," + LONG + "2\nx,y\n";
        cases.file("undeclared", csv).gives(one + ", " + two, "x|y");
        cases.file("mapped", csv).columns("short: {from: " + LONG + "1}").gives("short, " + two, "x|y");
        cases.saved("answers.json", "[{\"id\": 1, \"" + LONG + "1\": 2}]").gives(one, "2");
        cases.verify();
        cases.verify();
        sandbox.data("answers.json", "[{\"id\": 1, \"" + LONG + "1\": null}]").load("bronze.answers");
        assertThat(sandbox.rows("select " + Names.quote(one) + " from bronze.answers"))
                .containsExactly("null");
        sandbox.project("bronze/mapped.yaml", "source: {file: mapped.csv}\ncolumns: {" + LONG + "1: text}");
        assertThat(sandbox.failure("bronze.mapped")).contains("Declare a shorter one");
    }

    @Test
    void foldersGiveColumnsInEveryFormat() {
        FileCases cases = new FileCases(sandbox);
        sandbox.data("c/year=2025/city=S%C3%A3o+P%2F1/a.csv", "id\n1\nx\n")
                .data("c/Year=2026/city=__HIVE_DEFAULT_PARTITION__/a.csv", "id\n2\n")
                .data("c/a=1.csv", "id\n3\n")
                .data("j/year=2025/a.json", "[{\"id\": 1}]")
                .data("j/year=2026/a.json", "[{\"id\": 2, \"year\": 1999}]")
                .data("h/share=5%/a.csv", "1\n")
                .data("z.zip", Archives.zip("year=2025/a.txt", "01\n"));
        cases.table("c", "c/**/*.csv")
                .columns("id: int, year: int")
                .allowingRejects()
                .gives("id, year, city", "1|2025|São+P/1", "2|2026|null", "3|null|null")
                .rejects("c/year=2025/city=S%C3%A3o+P%2F1/a.csv:3: id 'x'");
        cases.table("j", "j/*/*.json").gives("id, year", "1|2025", "2|1999");
        cases.table("h", "h/*/*.csv")
                .source("header: false")
                .columns("part: {from: share}, id: int")
                .gives("id, part", "1|5%");
        cases.table("z", "z.zip").columns("id: {at: 1-2, type: int}, year: int").gives("id, year", "1|2025");
        cases.verify();
        cases.verify();
    }

    @Test
    void aFoldersValueIsNeitherRoundedNorShownDespiteAMask() {
        FileCases cases = new FileCases(sandbox);
        sandbox.data("j/v=1.5/a.jsonl", "{\"id\": 1}\n").data("j/v=x/a.jsonl", "{\"id\": 2}\n{\"id\": 3, \"v\": 7}\n");
        cases.table("exact", "j/*/*.jsonl").gives("id, v", "1|1.5", "2|x", "3|7");
        cases.table("masked", "j/*/*.jsonl")
                .columns("id: int, v: {mask: last4}")
                .fails("'v' has a mask", "folders");
        cases.verify();
    }

    @Test
    void newFilesKeepTheirFoldersColumns() {
        sandbox.project("bronze/t.yaml", "source: {file: 'in/**/*.csv'}\nextract: new_files\nwrite: append")
                .data("in/year=2025/a.csv", "id\n1\n")
                .load();
        sandbox.load();
        sandbox.delete("data/in/year=2025/a.csv").data("in/b.csv", "id\n2\n").load();
        assertThat(sandbox.rows("select id, \"year\" from bronze.t order by id"))
                .containsExactly("1|2025", "2|null");
    }
}
