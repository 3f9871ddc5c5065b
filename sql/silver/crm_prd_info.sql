/*---
description: Product versions, each ending the day before the next starts. A missing cost stays null.
key: [prd_id]
# Checks see the written table before it commits. If one fails, the table stays as it was.
checks:
  - expect: prd_cost is null or prd_cost >= 0
  - expect: prd_end_dt is null or prd_end_dt >= prd_start_dt
---*/
select
    prd_id,
    replace(left(prd_key, 5), '-', '_') as cat_id,
    substring(prd_key, 7, 50) as prd_key,
    prd_nm,
    prd_cost,
    case upper(trim(prd_line))
        when 'M' then 'Mountain' when 'R' then 'Road' when 'S' then 'Other Sales' when 'T' then 'Touring' else 'n/a'
    end as prd_line,
    prd_start_dt,
    lead(prd_start_dt) over (partition by p.prd_key order by prd_start_dt) - 1 as prd_end_dt
from bronze.crm_prd_info p
