/*---
description: Product categories, which need no cleaning.
key: [id]
---*/
select id, cat, subcat, maintenance
from bronze.erp_px_cat_g1v2
