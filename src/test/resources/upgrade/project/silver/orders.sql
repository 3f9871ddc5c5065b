/*---
extract: {cursor: _load_id}
write: merge
key: [id]
missing: delete
---*/
select id, customer_id, amount * 100 as cents, _load_id from bronze.orders
