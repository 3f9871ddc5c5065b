-- Unchanged
select top (0) * from (select * from dbo.Base
) t;
select object_definition(object_id(?)); -- ["gold"."Dim ""Stores"""]

-- Another text
select top (0) * from (select * from dbo.Other
) t;
select object_definition(object_id(?)); -- ["gold"."Dim ""Stores"""]
alter view "gold"."Dim ""Stores""" /* columns 46a82de468565ea476b78494fe1073dcecdd7bd4fe1349cced382f3a1a353a62 */ as select * from dbo.Other;

-- A new column under the *
select top (0) * from (select * from dbo.Base
) t;
select object_definition(object_id(?)); -- ["gold"."Dim ""Stores"""]
alter view "gold"."Dim ""Stores""" /* columns 74c27f417e72f32d71c81c18973df7382419f3284386ba3493ca0dbd7b82a6d2 */ as select * from dbo.Base;

-- A wider column
select top (0) * from (select * from dbo.Base
) t;
select object_definition(object_id(?)); -- ["gold"."Dim ""Stores"""]
alter view "gold"."Dim ""Stores""" /* columns c4d07f956983a89ad500fe8f8350ac61a41e92e8de8cce9e250dd208a709870e */ as select * from dbo.Base;
