-- On SQL Server this file takes the place of crm_prd_info.sql. It has no header, so it keeps that file's.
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
    dateadd(day, -1, lead(prd_start_dt) over (partition by p.prd_key order by prd_start_dt)) as prd_end_dt
from bronze.crm_prd_info p
