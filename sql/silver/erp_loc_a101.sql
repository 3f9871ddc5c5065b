/*---
description: Countries by the CRM's customer number, under one name each.
---*/
select
    replace(cid, '-', '') as cid,
    case coalesce(trim(cntry), '')
        when '' then 'n/a' when 'DE' then 'Germany' when 'US' then 'United States' when 'USA' then 'United States'
        else trim(cntry)
    end as cntry
from bronze.erp_loc_a101
