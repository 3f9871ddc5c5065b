-- Values stay text here, so that a bad one becomes a reject in order_lines and not an error.
select json_value(o.payload, '$.id') as order_id,
       json_value(o.payload, '$.city') as city,
       json_value(item.value, '$.product') as product,
       json_value(item.value, '$.quantity') as quantity,
       json_value(item.value, '$.price') as price
from bronze.orders as o
cross apply openjson(o.payload, '$.items') as item
