/*---
description: One row for each order line.
key: [order_number, product_number]
# Each lookup adds a key that is never null: -1 where there is no member, -2 where the value is corrupt.
lookups:
  product_key: {table: gold.dim_products, match: {product_number: product_number}}
  customer_key: {table: gold.dim_customers, match: {customer_id: customer_id}, as_of: order_date}
  order_date_key:
    table: gold.dim_date
    match: {date: order_date}
    corrupt_when: order_date is null and order_date_number <> 0
columns:
  order_date_number: {store: false}
checks:
  - rows: {min: 1}
  - expect: product_key > 0 and customer_key > 0
    severity: warn
---*/
select
    sls_ord_num as order_number,
    sls_prd_key as product_number,
    sls_cust_id as customer_id,
    sls_order_dt as order_date,
    sls_order_dt_number as order_date_number,
    sls_ship_dt as shipping_date,
    sls_due_dt as due_date,
    sls_sales as sales_amount,
    sls_quantity as quantity,
    sls_price as price
from silver.crm_sales_details
