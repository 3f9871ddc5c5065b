/*---
description: Revenue for each day. A correction to an older day needs a backfill with --from and --to.
extract: {cursor: day, lookback: 2d}
write: window
columns: {orders: int, revenue: "decimal(14,2)"}
---*/
select day, count(*) as orders, sum(amount) as revenue
from silver.orders
group by day
