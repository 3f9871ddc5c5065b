/*---
write: view
---*/
select sum(cents) as cents from gold.fact_orders
