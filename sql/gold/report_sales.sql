/*---
description: The star, joined, for reports. No key is ever null, so inner joins lose no sale.
write: view
---*/
select
    f.order_number,
    f.order_date,
    d.year,
    d.month_name,
    c.customer_number,
    c.country,
    p.product_name,
    p.category,
    p.subcategory,
    f.quantity,
    f.sales_amount
from gold.fact_sales f
join gold.dim_date d on d.date_key = f.order_date_key
join gold.dim_customers c on c.customer_key = f.customer_key
join gold.dim_products p on p.product_key = f.product_key
