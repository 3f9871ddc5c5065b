-- text: its name, equal, differs, as text
nvarchar(max)
d.v = s.v collate database_default and cast(d.v as nvarchar(max)) collate Latin1_General_BIN2 = cast(s.v as nvarchar(max)) collate Latin1_General_BIN2 and datalength(cast(d.v as nvarchar(max))) = datalength(cast(s.v as nvarchar(max)))
case when (d.v is null and s.v is null) or (cast(d.v as nvarchar(max)) collate Latin1_General_BIN2 = cast(s.v as nvarchar(max)) collate Latin1_General_BIN2 and datalength(cast(d.v as nvarchar(max))) = datalength(cast(s.v as nvarchar(max)))) then 0 else 1 end = 1
cast(v as nvarchar(max))

-- text(20): its name, equal, differs, as text
nvarchar(20)
d.v = s.v collate database_default and cast(d.v as nvarchar(21)) collate Latin1_General_BIN2 = cast(s.v as nvarchar(21)) collate Latin1_General_BIN2 and datalength(cast(d.v as nvarchar(21))) = datalength(cast(s.v as nvarchar(21)))
case when (d.v is null and s.v is null) or (cast(d.v as nvarchar(21)) collate Latin1_General_BIN2 = cast(s.v as nvarchar(21)) collate Latin1_General_BIN2 and datalength(cast(d.v as nvarchar(21))) = datalength(cast(s.v as nvarchar(21)))) then 0 else 1 end = 1
cast(v as nvarchar(max))

-- text(4000): its name, equal, differs, as text
nvarchar(4000)
d.v = s.v collate database_default and cast(d.v as nvarchar(max)) collate Latin1_General_BIN2 = cast(s.v as nvarchar(max)) collate Latin1_General_BIN2 and datalength(cast(d.v as nvarchar(max))) = datalength(cast(s.v as nvarchar(max)))
case when (d.v is null and s.v is null) or (cast(d.v as nvarchar(max)) collate Latin1_General_BIN2 = cast(s.v as nvarchar(max)) collate Latin1_General_BIN2 and datalength(cast(d.v as nvarchar(max))) = datalength(cast(s.v as nvarchar(max)))) then 0 else 1 end = 1
cast(v as nvarchar(max))

-- int: its name, equal, differs, as text
int
d.v = s.v
case when (d.v is null and s.v is null) or (d.v = s.v) then 0 else 1 end = 1
cast(v as nvarchar(max))

-- decimal(12,2): its name, equal, differs, as text
decimal(12,2)
d.v = s.v
case when (d.v is null and s.v is null) or (d.v = s.v) then 0 else 1 end = 1
cast(cast(v as decimal(12,2)) as nvarchar(max))

-- double: its name, equal, differs, as text
float
d.v = s.v
case when (d.v is null and s.v is null) or (d.v = s.v) then 0 else 1 end = 1
convert(nvarchar(max), v, 3)

-- timestamptz: its name, equal, differs, as text
datetimeoffset(7)
d.v = s.v
case when (d.v is null and s.v is null) or (d.v = s.v and datepart(tzoffset, d.v) = datepart(tzoffset, s.v)) then 0 else 1 end = 1
convert(nvarchar(max), v, 121)

-- binary: its name, equal, differs, as text
varbinary(max)
d.v = s.v and datalength(d.v) = datalength(s.v)
case when (d.v is null and s.v is null) or (cast(d.v as varbinary(max)) = cast(s.v as varbinary(max)) and datalength(cast(d.v as varbinary(max))) = datalength(cast(s.v as varbinary(max)))) then 0 else 1 end = 1
convert(nvarchar(max), cast(v as varbinary(max)), 1)

-- Literals
N'it''s'
(cast(N'' as nvarchar(max)) + N'C:\' + N'
next')
cast(N'2026-01-02T03:04:05.1234567' as datetime2(7))
0x00FF

-- Grouping xml, and a type that has an order
cast("v" as varbinary(max))
"v"

-- A row as JSON
(select v as "a_b" for json path, without_array_wrapper, include_null_values)
