package io.smelter.suite;

import static org.assertj.core.api.Assertions.assertThat;

import io.smelter.app.ProjectCheck;
import io.smelter.control.RunRequest;
import io.smelter.control.Status;
import io.smelter.control.history.LookupCounts;
import io.smelter.control.history.RowCounts;
import io.smelter.control.history.Run;
import io.smelter.control.history.Step;
import io.smelter.testing.EngineSuite;
import io.smelter.testing.PublicData;
import io.smelter.testing.Sandbox;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;

/** The project in {@code sql/}, on the sample files and on the course's real ones. */
class CourseWarehouseTest extends EngineSuite {

    @Test
    void theCourseFilesGiveThePublishedFigures() {
        assertPublishedFigures(
                sandbox,
                sandbox.using(Path.of("sql"), PublicData.folder("course")).load());
    }

    static void assertPublishedFigures(Sandbox sandbox, Run run) {

        assertThat(step(run, "bronze.crm_cust_info").rows().read()).isEqualTo(18_494);
        assertThat(step(run, "silver.crm_cust_info").rows())
                .isEqualTo(new RowCounts(18_494, 18_484, 0, 0, 0, 6, 4, 0, 0));
        assertThat(sandbox.value("select count(*), count(prd_cost) from silver.crm_prd_info"))
                .isEqualTo("397|395");
        assertThat(sandbox.value("select count(*) - count(bdate) from silver.erp_cust_az12"))
                .isEqualTo("16");
        assertThat(sandbox.rows(
                        "select gender, count(*) from gold.dim_customers where customer_key > 0 group by gender"))
                .containsExactlyInAnyOrder("Female|9128", "Male|9341", "n/a|15");
        assertThat(
                        sandbox.rows(
                                "select marital_status, count(*) from gold.dim_customers where customer_key > 0 group by marital_status"))
                .containsExactlyInAnyOrder("Married|10011", "Single|8473");
        assertThat(sandbox.value("select count(*), count(category) from gold.dim_products where product_key > 0"))
                .isEqualTo("295|288");
        assertThat(sandbox.value(
                        "select count(*), count(distinct order_number), sum(sales_amount), sum(quantity), sum(price),"
                                + " count(*) - count(order_date) from gold.fact_sales"))
                .isEqualTo("60398|27659|29356250|60423|29355710|19");
        assertThat(step(run, "gold.fact_sales").lookups())
                .containsExactly(
                        new LookupCounts("product_key", 0, 0, 0),
                        new LookupCounts("customer_key", 0, 0, 0),
                        new LookupCounts("order_date_key", 17, 2, 0));
        assertThat(sandbox.value("select sum(sales_amount), sum(quantity) from gold.sales_by_month"))
                .isEqualTo("29356250|60423");
        assertThat(sandbox.value("select count(*), sum(sales_amount) from gold.report_sales"))
                .isEqualTo("60398|29356250");
        assertThat(sandbox.rows("select country, sum(sales_amount) from gold.fact_sales f"
                        + " join gold.dim_customers c on c.customer_key = f.customer_key group by country"))
                .containsExactlyInAnyOrder(
                        "United States|9162327",
                        "Australia|9060172",
                        "United Kingdom|3391376",
                        "Germany|2894066",
                        "France|2643751",
                        "Canada|1977738",
                        "n/a|226820");
        assertThat(sandbox.rows("select category, sum(sales_amount) from gold.fact_sales f"
                        + " join gold.dim_products p on p.product_key = f.product_key group by category"))
                .containsExactlyInAnyOrder("Bikes|28316272", "Accessories|700262", "Clothing|339716");
    }

    @Test
    void aSecondRunChangesNoMemberAndNoKey() {
        sandbox.using(Path.of("sql"), Path.of("datasets")).load();
        List<String> customers = sandbox.rows("select * from gold.dim_customers order by customer_key");
        List<String> products = sandbox.rows("select * from gold.dim_products order by product_key");

        Run second = sandbox.load();

        assertThat(step(second, "gold.dim_customers").rows().unchanged()).isEqualTo(40);
        assertThat(sandbox.rows("select * from gold.dim_customers order by customer_key"))
                .isEqualTo(customers);
        assertThat(sandbox.rows("select * from gold.dim_products order by product_key"))
                .isEqualTo(products);
        assertThat(sandbox.value("select count(*), sum(sales_amount) from gold.fact_sales"))
                .isEqualTo("158|123449");
        assertThat(sandbox.load(RunRequest.EVERYTHING.with().onlyChanged(true).build())
                        .steps())
                .map(Step::status)
                .containsOnly(Status.UNCHANGED);
    }

    @Test
    void checkFindsNothingWrongWithIt() {
        ProjectCheck.Report report = ProjectCheck.run(
                sandbox.using(Path.of("sql"), Path.of("datasets")).options());

        assertThat(report.problems()).isEmpty();
        assertThat(report.notes()).isEmpty();
    }
}
