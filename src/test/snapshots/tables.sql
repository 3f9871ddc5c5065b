-- A new table
select top (1) 1 from sys.databases;
declare @outcome int; exec @outcome = sp_getapplock @Resource = N'smelter.schemas', @LockMode = 'Exclusive', @LockOwner = 'Transaction'; select @outcome;
select schema_id(?); -- [gold]
select top (1) 1 from sys.databases;
declare @outcome int; exec @outcome = sp_getapplock @Resource = N'smelter.schemas', @LockMode = 'Exclusive', @LockOwner = 'Transaction'; select @outcome;
select schema_id(?); -- [gold]
create schema "gold";
create table "gold"."Dim ""Stores""" ("code" nvarchar(450) null, "n" int null, "day" date null, "gone" uniqueidentifier null);
select left(name, 16) from sys.indexes where object_id = object_id(?) and left(name, 8) = 'smelter_'; -- ["gold"."Dim ""Stores"""]
create clustered index smelter_b6a77742 on "gold"."Dim ""Stores""" ("code");
create nonclustered index smelter_5c7f832f on "gold"."Dim ""Stores""" ("day", "n");

-- Indexes that changed
select left(name, 16) from sys.indexes where object_id = object_id(?) and left(name, 8) = 'smelter_'; -- ["gold"."Dim ""Stores"""]
drop index smelter_00000000 on "gold"."Dim ""Stores""";
create clustered columnstore index smelter_da08b3ea on "gold"."Dim ""Stores""";
create nonclustered index smelter_52bc4ce9 on "gold"."Dim ""Stores""" ("code");

-- Columns that changed
select left(name, 16) from sys.indexes where object_id = object_id(?) and left(name, 8) = 'smelter_'; -- ["gold"."Dim ""Stores"""]
select state, permission_name, col_name(major_id, minor_id), user_name(grantee_principal_id) from sys.database_permissions where class = 1 and major_id = object_id(?) order by minor_id; -- ["gold"."Dim ""Stores"""]
select index_id, col_name(object_id, column_id), key_ordinal, is_descending_key, is_included_column, partition_ordinal from sys.index_columns where object_id = object_id(?) order by index_id, key_ordinal, index_column_id; -- ["gold"."Dim ""Stores"""]
select stats_id, name, filter_definition from sys.stats where object_id = object_id(?) and user_created = 1; -- ["gold"."Dim ""Stores"""]
select name, col_name(parent_object_id, parent_column_id), definition from sys.default_constraints with (nolock) where parent_object_id = object_id(?) order by name; -- ["gold"."Dim ""Stores"""]
select name, definition, is_disabled, is_not_trusted, is_not_for_replication from sys.check_constraints with (nolock) where parent_object_id = object_id(?) order by name; -- ["gold"."Dim ""Stores"""]
select object_id, name, object_schema_name(parent_object_id), object_name(parent_object_id), delete_referential_action, update_referential_action, is_not_for_replication, is_disabled, object_schema_name(referenced_object_id), object_name(referenced_object_id) from sys.foreign_keys with (nolock) where parent_object_id = object_id(?) order by name; -- ["gold"."Dim ""Stores"""]
alter table "gold"."Dim ""Stores""" drop column "day";
alter table "gold"."Dim ""Stores""" drop column "gone";
alter table "gold"."Dim ""Stores""" add "day" int null;
alter table "gold"."Dim ""Stores""" add "added" bit null;
select schema_name(o.schema_id), o.name, o.type, m.definition from sys.sql_modules m with (nolock) join sys.objects o with (nolock) on o.object_id = m.object_id where o.type in ('V', 'IF') and m.definition like '%*%';

-- A stage
select top (0) * from (select * from dbo.Legacy
) t;
create table #smelter_N ("id" int null, "code" nvarchar(5) collate database_default null, "note" nvarchar(max) collate database_default null, "version" binary(8) null, "at" datetime2(7) null, "doc" xml null);
insert into #smelter_N with (tablock) ("id", "code", "note", "version", "at", "doc") select "id", "code", "note", "version", "at", "doc" from (select * from dbo.Legacy
) t;
drop table #smelter_N;
