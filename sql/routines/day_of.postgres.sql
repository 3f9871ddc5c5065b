-- The date that a yyyyMMdd number spells, or null. A day that its month lacks runs over into the next, and is then another number.
create or replace function silver.day_of(n bigint) returns date immutable parallel safe
return case when n between 10000101 and 99991231 and n / 100 % 100 between 1 and 12 then
    case when date_part('day', make_date(cast(n / 10000 as int), cast(n / 100 % 100 as int), 1) + cast(n % 100 - 1 as int)) = n % 100
        then make_date(cast(n / 10000 as int), cast(n / 100 % 100 as int), cast(n % 100 as int)) end end;
