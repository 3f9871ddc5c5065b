package io.smelter.suite;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.core.type.TypeReference;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.smelter.testing.EngineSuite;
import io.smelter.testing.FileCases;
import io.smelter.testing.PublicData;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Files that others published, against figures that were computed without Smelter. */
class PublicFilesTest extends EngineSuite {

    private FileCases casesIn(String set) {
        sandbox.using(sandbox.options().project(), PublicData.folder(set));
        return new FileCases(sandbox);
    }

    @Test
    void csvSpectrum() throws IOException {
        FileCases cases = casesIn("csv-spectrum");
        try (Stream<Path> answers = Files.list(PublicData.folder("csv-spectrum").resolve("json"))) {
            for (Path answer : answers.toList()) {
                String name = answer.getFileName().toString().replace(".json", "");
                List<Map<String, String>> rows =
                        new ObjectMapper().readValue(answer.toFile(), new TypeReference<>() {});
                cases.table(name, "csvs/" + name + ".csv")
                        .gives(
                                String.join(", ", rows.get(0).keySet()),
                                rows.stream()
                                        .map(row -> row.values().stream()
                                                .map(value -> value.isEmpty() ? "null" : value)
                                                .collect(joining("|")))
                                        .toArray(String[]::new));
            }
        }
        cases.verify();
    }

    @Test
    void jaffleShop() {
        FileCases cases = casesIn("jaffle-shop");
        cases.table("customers", "raw_customers.csv").selects("count(*)", "100");
        cases.table("orders", "raw_orders.csv").columns("order_date: date").selects("count(order_date)", "99");
        cases.table("payments", "raw_payments.csv")
                .columns("amount: int")
                .selects("count(*), sum(amount)", "113|167200");
        cases.verify();
    }

    @Test
    void northwind() {
        FileCases cases = casesIn("northwind");
        cases.table("customers", "customers.csv").selects("count(*)", "91");
        cases.table("orders", "orders.csv")
                .columns("orderDate: date, freight: 'decimal(10,2)'")
                .selects("count(*), sum(freight), count(nullif(shippedDate, 'NULL'))", "830|64942.69|809");
        cases.table("lines", "order_details.csv")
                .columns("unitPrice: 'decimal(8,2)', quantity: int, discount: 'decimal(3,2)'")
                .selects(
                        "count(*), cast(sum(unitPrice * quantity * (1 - discount)) as decimal(12,4))",
                        "2155|1265793.0395");
        cases.verify();
    }

    @Test
    void adventureWorks() {
        FileCases cases = casesIn("adventureworks");
        cases.table("prices", "ProductListPriceHistory.csv")
                .source("header: false")
                .columns("id: int, starts: date, ends: datetime, price: money, modified: datetime")
                .selects("count(*), count(ends), sum(price)", "395|200|295326.3961");
        cases.table("customers", "Customer.csv")
                .source("header: false")
                .columns(
                        "id: int, person: int, store: int, territory: int, account: text(10), guid: uuid, modified: datetime")
                .selects("count(*), min(modified), count(distinct modified)", "19820|2014-09-12T11:15:07.263|1");
        cases.table("countries", "CountryRegion.csv")
                .source("header: false, encoding: utf-16")
                .columns("code: text(3), name: text(50), modified: datetime")
                .selects("count(code), max(case when code = 'TR' then name end)", "238|Türkiye");
        cases.table("states", "StateProvince.csv")
                .source("header: false, encoding: utf-16")
                .columns(
                        "id: int, code: text(3), country: text, lone: bit, name: text, territory: int, guid: uuid, modified: datetime")
                .selects("count(*), max(case when name = 'Alberta' then code end)", "181|AB ");
        cases.verify();
    }

    @Test
    void campaignEvents() {
        FileCases cases = casesIn("campaign-events");
        cases.table("unstated", "events.csv").fails("events.csv:", "'encoding'");
        cases.table("events", "events.csv").source("encoding: windows-1252").selects("count(*)", "74");
        cases.verify();

        assertThat(String.join("", sandbox.rows("select * from bronze.events"))
                        .chars()
                        .filter(c -> c == '’'))
                .hasSize(5);
    }

    @Test
    void veteransEducation() {
        FileCases cases = casesIn("va-education");
        cases.table("states", "*.csv")
                .columns("total: {type: int, required: true}")
                .allowingRejects()
                .selects("count(*), sum(total)", "53|800074")
                .withRejects(notes -> assertThat(notes).hasSize(2));
        cases.verify();
    }

    /** Its header has two lines and unnamed columns, so it is read without one, and the lines above are rejects. */
    @Test
    void investmentInNorthRhineWestphalia() {
        FileCases cases = casesIn("nrw-investment");
        String columns =
                "yr: {type: int, required: true}, region: text, name: text, total: text, per_head: text, ratio: ";
        cases.table("regions", "*.csv")
                .source("header: false")
                .columns(columns + "text")
                .allowingRejects()
                .selects("count(*), sum(case when region = '05' then cast(total as int) end)", "549|3827009");
        cases.table("ratios", "*.csv")
                .source("header: false")
                .columns(columns + "'decimal(5,1)'")
                .allowingRejects()
                .selects("count(ratio), sum(ratio)", "520|1597.6");
        cases.verify();
    }
}
