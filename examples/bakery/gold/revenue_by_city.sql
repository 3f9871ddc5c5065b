select city, cast(sum(quantity * price) as decimal(12, 2)) as revenue
from silver.order_lines
group by city
