/*---
description: Orders with their amounts.
# _load_id rises with each commit, so it needs no lookback. After bronze has deleted rows, all of it is compared.
extract: {cursor: _load_id}
write: merge
key: [order_id]
missing: delete
columns: {amount: "decimal(12,2)"}
---*/
select order_id, day, quantity * price as amount, _load_id
from bronze.orders
