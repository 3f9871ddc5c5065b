/*---
description: Revenue by the seller's region on the day of the sale, and by their latest region.
---*/
with sales as (
    select s.amount, seller.region as region_then, coalesce(latest.region, seller.region) as region_now
    from gold.fact_sales s
    join gold.dim_employees seller on seller.employee_key = s.employee_key
    -- Someone who has left has no current version. Their last one is marked deleted.
    left join gold.dim_employees latest
        on latest.employee_id = seller.employee_id and (latest._is_current = '1' or latest._is_deleted = '1')
)
select
    r.region,
    sum(case when s.region_then = r.region then s.amount else 0 end) as revenue_then,
    sum(case when s.region_now = r.region then s.amount else 0 end) as revenue_now
from (select distinct region from gold.dim_employees) r
join sales s on r.region in (s.region_then, s.region_now)
group by r.region
