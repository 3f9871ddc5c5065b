/*---
description: Each product as it is now. A change overwrites the row.
write: merge
key: [product_number]
surrogate_key: product_key
missing: delete
---*/
select
    p.prd_id as product_id,
    p.prd_key as product_number,
    p.prd_nm as product_name,
    p.cat_id as category_id,
    c.cat as category,
    c.subcat as subcategory,
    c.maintenance,
    p.prd_cost as cost,
    p.prd_line as product_line,
    p.prd_start_dt as start_date
from silver.crm_prd_info p
left join silver.erp_px_cat_g1v2 c on c.id = p.cat_id
where p.prd_end_dt is null
