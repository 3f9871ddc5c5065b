/*---
description: Customers, from both systems, with the countries that they have lived in.
# A merge touches only the rows that differ, and each member keeps its surrogate key for good.
write: merge
key: [customer_id]
surrogate_key: customer_key
# A customer who leaves the source is flagged. Old sales still point at the row.
missing: delete
columns:
  country: {scd: 2}         # a move starts a new version
  marital_status: {scd: 3}  # previous_marital_status keeps the value before
  create_date: {scd: 0}     # never changes
---*/
select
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
