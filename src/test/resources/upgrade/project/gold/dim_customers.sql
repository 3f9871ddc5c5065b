/*---
write: merge
key: [id]
surrogate_key: customer_key
columns: {city: {scd: 2}}
---*/
select id, city from bronze.customers
