/*---
write: view
---*/
select customer_key, sum(amount) as amount from gold.sales group by customer_key
