-- Unchanged
select top (0) * from (select * from dbo.Base
) t;
select object_definition(object_id(?)); -- ["gold"."Dim ""Stores"""]

-- Another text
select top (0) * from (select * from dbo.Other
) t;
select object_definition(object_id(?)); -- ["gold"."Dim ""Stores"""]
select object_id(?), objectproperty(object_id(?), 'IsView'); -- ["gold"."Dim ""Stores""", "gold"."Dim ""Stores"""]
select c.name, coalesce(t.name, type_name(c.user_type_id)) as base, c.max_length, c.precision, c.scale, t.scale as finest_scale, c.collation_name, c.is_nullable, c.is_identity, case when c.default_object_id <> 0 then object_definition(c.default_object_id) end as by_default from sys.columns c left join sys.types t on t.user_type_id = c.system_type_id where c.object_id = 41 order by c.column_id;
alter view "gold"."Dim ""Stores""" /* columns 46a82de468565ea476b78494fe1073dcecdd7bd4fe1349cced382f3a1a353a62 */ as select * from dbo.Other;

-- A new column under the *
select top (0) * from (select * from dbo.Base
) t;
select object_definition(object_id(?)); -- ["gold"."Dim ""Stores"""]
select object_id(?), objectproperty(object_id(?), 'IsView'); -- ["gold"."Dim ""Stores""", "gold"."Dim ""Stores"""]
select c.name, coalesce(t.name, type_name(c.user_type_id)) as base, c.max_length, c.precision, c.scale, t.scale as finest_scale, c.collation_name, c.is_nullable, c.is_identity, case when c.default_object_id <> 0 then object_definition(c.default_object_id) end as by_default from sys.columns c left join sys.types t on t.user_type_id = c.system_type_id where c.object_id = 41 order by c.column_id;
alter view "gold"."Dim ""Stores""" /* columns 74c27f417e72f32d71c81c18973df7382419f3284386ba3493ca0dbd7b82a6d2 */ as select * from dbo.Base;
select schema_name(o.schema_id), o.name, o.type, m.definition from sys.sql_modules m with (nolock) join sys.objects o with (nolock) on o.object_id = m.object_id where o.type in ('V', 'IF') and m.definition like '%*%';

-- A wider column
select top (0) * from (select * from dbo.Base
) t;
select object_definition(object_id(?)); -- ["gold"."Dim ""Stores"""]
select object_id(?), objectproperty(object_id(?), 'IsView'); -- ["gold"."Dim ""Stores""", "gold"."Dim ""Stores"""]
select c.name, coalesce(t.name, type_name(c.user_type_id)) as base, c.max_length, c.precision, c.scale, t.scale as finest_scale, c.collation_name, c.is_nullable, c.is_identity, case when c.default_object_id <> 0 then object_definition(c.default_object_id) end as by_default from sys.columns c left join sys.types t on t.user_type_id = c.system_type_id where c.object_id = 41 order by c.column_id;
alter view "gold"."Dim ""Stores""" /* columns c4d07f956983a89ad500fe8f8350ac61a41e92e8de8cce9e250dd208a709870e */ as select * from dbo.Base;
select schema_name(o.schema_id), o.name, o.type, m.definition from sys.sql_modules m with (nolock) join sys.objects o with (nolock) on o.object_id = m.object_id where o.type in ('V', 'IF') and m.definition like '%*%';
