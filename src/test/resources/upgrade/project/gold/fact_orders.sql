/*---
extract: {cursor: _load_id}
write: merge
key: [id]
missing: delete
lookups:
  customer_key: {table: gold.dim_customers, match: {id: customer_id}}
---*/
select * from silver.orders
