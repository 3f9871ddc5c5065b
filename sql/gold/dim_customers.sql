/*---
description: Customers, from both systems.
# A customer whom the ERP lists twice would repeat the key and fail the load, before any sale is counted twice.
key: [customer_id]
---*/
select
    row_number() over (order by c.cst_id) as customer_key,
    c.cst_id as customer_id,
    c.cst_key as customer_number,
    c.cst_firstname as first_name,
    c.cst_lastname as last_name,
    l.cntry as country,
    c.cst_marital_status as marital_status,
    coalesce(nullif(c.cst_gndr, 'n/a'), e.gen, 'n/a') as gender,
    e.bdate as birthdate,
    c.cst_create_date as create_date
from silver.crm_cust_info c
left join silver.erp_cust_az12 e on e.cid = c.cst_key
left join silver.erp_loc_a101 l on l.cid = c.cst_key
