/*---
description: Birthdates and genders by the CRM's customer number. A birthdate in the future becomes null.
---*/
select
    case when cid like 'NAS%' then substring(cid, 4, 50) else cid end as cid,
    case when bdate <= @batch_date then bdate end as bdate,
    case upper(trim(gen))
        when 'M' then 'Male' when 'MALE' then 'Male' when 'F' then 'Female' when 'FEMALE' then 'Female' else 'n/a'
    end as gen
from bronze.erp_cust_az12
