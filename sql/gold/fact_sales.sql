/*---
description: One row for each order line.
checks:
  - unique: [order_number, product_number]
  - expect: product_key is not null and customer_key is not null
  - rows: {min: 1}
  - query: |
      select 1 as totals_differ
      where (select sum(cast(sales_amount as bigint)) from gold.fact_sales)
         <> (select sum(cast(sls_sales as bigint)) from silver.crm_sales_details)
---*/
select
    s.sls_ord_num as order_number,
    s.sls_prd_key as product_number,
    s.sls_cust_id as customer_id,
    p.product_key,
    c.customer_key,
    s.sls_order_dt as order_date,
    s.sls_ship_dt as shipping_date,
    s.sls_due_dt as due_date,
    s.sls_sales as sales_amount,
    s.sls_quantity as quantity,
    s.sls_price as price
from silver.crm_sales_details s
left join gold.dim_products p on p.product_number = s.sls_prd_key
left join gold.dim_customers c on c.customer_id = s.sls_cust_id
