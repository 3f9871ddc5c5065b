-- Routines are applied before a run, when they have changed.
-- The date that a yyyyMMdd number spells, or null.
create or replace macro silver.day_of(n) as
    try(case when n between 10000101 and 99991231 then make_date(n // 10000, n // 100 % 100, n % 100) end);
