/*---
extract: {cursor: changed}
write: merge
key: [id]
---*/
select id, customer, day, silver.doubled(amount) as amount, changed, @batch_date as batch from bronze.orders
