select object_id(?), objectproperty(object_id(?), 'IsView'); -- ["gold"."Dim ""Stores""", "gold"."Dim ""Stores"""]
select c.name, coalesce(t.name, type_name(c.user_type_id)) as base, c.max_length, c.precision, c.scale, t.scale as finest_scale, c.collation_name, c.is_nullable, c.is_identity, case when c.default_object_id <> 0 then object_definition(c.default_object_id) end as by_default from sys.columns c left join sys.types t on t.user_type_id = c.system_type_id where c.object_id = 41 order by c.column_id;

-- int, which is int: fits, cast
try_cast(try_cast(v as int) as int) = v
try_cast(v as int)

-- varchar(5) collate Cyrillic_General_CI_AS, which is text(5): fits, cast
len((cast(v as nvarchar(max)) + N'.') collate Latin1_General_BIN2) <= 6 and cast(cast(cast(v as nvarchar(max)) collate Cyrillic_General_CI_AS as varchar(5)) as nvarchar(max)) collate Latin1_General_BIN2 = cast(v as nvarchar(max)) collate Latin1_General_BIN2
cast(cast(v as nvarchar(max)) collate Cyrillic_General_CI_AS as varchar(5))

-- varchar(max) collate Latin1_General_CI_AS, which is text: fits, cast
1 = 1 and cast(cast(cast(v as nvarchar(max)) collate Latin1_General_CI_AS as varchar(max)) as nvarchar(max)) collate Latin1_General_BIN2 = cast(v as nvarchar(max)) collate Latin1_General_BIN2
cast(cast(v as nvarchar(max)) collate Latin1_General_CI_AS as varchar(max))

-- nvarchar(20), which is text(20): fits, cast
len((cast(v as nvarchar(max)) + N'.') collate Latin1_General_BIN2) <= 21
cast(cast(v as nvarchar(max)) as nvarchar(20))

-- money, which is decimal(19,4): fits, cast
try_cast(try_cast(v as money) as decimal(19,4)) = v
try_cast(v as money)

-- datetime, which is timestamp: fits, cast
(try_cast(try_cast(v as datetime) as datetime2(7)) = v or cast(try_cast(v as datetime) as datetime2(3)) = v)
try_cast(v as datetime)

-- datetime2(6), which is timestamp: fits, cast
try_cast(try_cast(v as datetime2(6)) as datetime2(7)) = v
try_cast(v as datetime2(6))

-- varbinary(16), which is binary: fits, cast
try_cast(try_cast(v as varbinary(16)) as varbinary(max)) = cast(v as varbinary(max)) and datalength(try_cast(try_cast(v as varbinary(16)) as varbinary(max))) = datalength(cast(v as varbinary(max)))
try_cast(v as varbinary(16))

-- xml, which is other: fits, cast
cast(try_cast(try_cast(v as xml) as nvarchar(max)) as varbinary(max)) = cast(v as varbinary(max))
try_cast(v as xml)
