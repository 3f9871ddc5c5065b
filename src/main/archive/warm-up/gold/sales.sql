/*---
key: [id]
lookups:
  customer_key: {table: gold.customers, match: {customer: customer}, as_of: day}
  day_key: {table: gold.days, match: {date: day}, corrupt_when: amount < 0}
checks:
  - rows: {min: 1}
  - unique: [id]
  - expect: day_key > 0
    severity: warn
---*/
select id, customer, day, amount from silver.orders
