-- The date that a yyyyMMdd number spells, or null.
drop function if exists silver.day_of;
GO
create function silver.day_of(@n int) returns date as
begin
    return case when @n between 10000101 and 99991231 then try_cast(cast(@n as char(8)) as date) end;
end
