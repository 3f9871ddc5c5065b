/*---
write: merge
key: [customer]
surrogate_key: customer_key
missing: delete
columns: {country: {scd: 2}, changed: {scd: 3}}
---*/
select customer, country, changed from silver.customers
