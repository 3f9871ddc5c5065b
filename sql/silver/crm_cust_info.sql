/*---
description: One row for each customer, with names trimmed and codes spelt out.
# Rows that these drop are counted: as filtered, and as superseded by a later row of the same key.
where: cst_id is not null
key: [cst_id]
latest_by: cst_create_date
---*/
-- A model is one select. Naming bronze.crm_cust_info is what makes it wait for that table.
select
    cst_id,
    cst_key,
    trim(cst_firstname) as cst_firstname,
    trim(cst_lastname) as cst_lastname,
    case upper(trim(cst_marital_status)) when 'M' then 'Married' when 'S' then 'Single' else 'n/a' end as cst_marital_status,
    case upper(trim(cst_gndr)) when 'M' then 'Male' when 'F' then 'Female' else 'n/a' end as cst_gndr,
    cst_create_date
from bronze.crm_cust_info
