-- Values stay text here, so that a bad one becomes a reject in order_lines and not an error.
select payload ->> 'id' as order_id,
       payload ->> 'city' as city,
       item ->> 'product' as product,
       item ->> 'quantity' as quantity,
       item ->> 'price' as price
from bronze.orders
cross join json_array_elements(payload -> 'items') as items (item)
