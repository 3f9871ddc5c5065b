-- It reads no table, so its size is unknown and its SQL is analysed, as that of a _load_id model is on later loads.
with steps as (select * from range(3) r(n) where n >= 0 and n is not null)
select s.n, case when s.n in (0, 1) then 'small' else upper(cast(silver.doubled(s.n) as text)) end as size,
    row_number() over (partition by s.n order by s.n) as place, sum(coalesce(t.n, 0) + 1) as total, @batch_date as batch
from steps s left join steps t on t.n = s.n
group by s.n
