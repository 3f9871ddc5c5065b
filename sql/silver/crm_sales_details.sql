/*---
description: Order lines with real dates, and with sales and price worked out from each other where one is wrong.
checks:
  - expect: sls_quantity > 0 and sls_price > 0
---*/
select
    sls_ord_num,
    sls_prd_key,
    sls_cust_id,
    silver.day_of(sls_order_dt) as sls_order_dt,
    s.sls_order_dt as sls_order_dt_number,
    silver.day_of(sls_ship_dt) as sls_ship_dt,
    silver.day_of(sls_due_dt) as sls_due_dt,
    coalesce(s.sls_quantity * abs(nullif(s.sls_price, 0)), s.sls_sales) as sls_sales,
    sls_quantity,
    case
        when s.sls_price > 0 then s.sls_price
        -- Taking off the remainder makes the division whole on both engines.
        else cast((s.sls_sales - s.sls_sales % nullif(s.sls_quantity, 0)) / nullif(s.sls_quantity, 0) as int)
    end as sls_price
from bronze.crm_sales_details s
