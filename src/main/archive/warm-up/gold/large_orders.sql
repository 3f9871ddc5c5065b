/*---
extract: {cursor: _load_id}
write: merge
key: [id]
---*/
select * from silver.orders where amount > 0
