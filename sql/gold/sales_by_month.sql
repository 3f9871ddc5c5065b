/*---
description: Sales by month and product. Orders with no usable date have no month, so the totals are the fact's.
columns: {sales_amount: bigint, quantity: bigint, order_lines: bigint}
checks:
  - query: |
      select 1 as totals_differ
      where (select sum(sales_amount) from gold.sales_by_month)
         <> (select sum(cast(sales_amount as bigint)) from gold.fact_sales)
---*/
select
    d.year,
    d.month,
    f.product_key,
    sum(cast(f.sales_amount as bigint)) as sales_amount,
    sum(cast(f.quantity as bigint)) as quantity,
    count(*) as order_lines
from gold.fact_sales f
join gold.dim_date d on d.date_key = f.order_date_key
group by d.year, d.month, f.product_key
