drop function if exists dbo.fDateKey
GO
create function dbo.fDateKey (@Day date) returns int as
begin
    return year(@Day) * 10000 + month(@Day) * 100 + day(@Day)
end
