select city, sum(quantity * price) as revenue
from silver.order_lines
group by city
