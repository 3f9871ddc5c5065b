-- Unchanged
select object_definition(object_id(?)); -- ["gold"."Dim ""Stores"""]
select object_id(?), objectproperty(object_id(?), 'IsView'); -- ["gold"."Dim ""Stores""", "gold"."Dim ""Stores"""]
select c.name, coalesce(t.name, type_name(c.user_type_id)) as base, c.max_length, c.precision, c.scale, t.scale as finest_scale, c.collation_name, c.is_nullable, c.is_identity from sys.columns c left join sys.types t on t.user_type_id = c.system_type_id where c.object_id = 41 order by c.column_id;
select top (0) * from (select * from dbo.Base
) t;

-- Another text
select object_definition(object_id(?)); -- ["gold"."Dim ""Stores"""]
alter view "gold"."Dim ""Stores""" as select * from dbo.Other;

-- A new column under the *
select object_definition(object_id(?)); -- ["gold"."Dim ""Stores"""]
select object_id(?), objectproperty(object_id(?), 'IsView'); -- ["gold"."Dim ""Stores""", "gold"."Dim ""Stores"""]
select c.name, coalesce(t.name, type_name(c.user_type_id)) as base, c.max_length, c.precision, c.scale, t.scale as finest_scale, c.collation_name, c.is_nullable, c.is_identity from sys.columns c left join sys.types t on t.user_type_id = c.system_type_id where c.object_id = 41 order by c.column_id;
select top (0) * from (select * from dbo.Base
) t;
alter view "gold"."Dim ""Stores""" as select * from dbo.Base;
