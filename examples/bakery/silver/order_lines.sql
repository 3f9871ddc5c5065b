/*---
columns:
  order_id: {type: int, required: true}
  quantity: {type: int, required: true}
  price: {type: "decimal(8,2)", required: true}
max_rejects: 1
---*/
select order_id, city, product, quantity, price
from silver.order_items
