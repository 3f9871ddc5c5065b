/*---
where: customer is not null
key: [customer]
latest_by: changed
---*/
select customer, country, changed from bronze.orders
