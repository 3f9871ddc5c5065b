-- A new table
select top (1) 1 from sys.databases;
declare @outcome int; exec @outcome = sp_getapplock @Resource = N'smelter.schemas', @LockMode = 'Exclusive', @LockOwner = 'Transaction', @LockTimeout = -1; select @outcome;
select schema_id(?); -- [gold]
select top (1) 1 from sys.databases;
declare @outcome int; exec @outcome = sp_getapplock @Resource = N'smelter.schemas', @LockMode = 'Exclusive', @LockOwner = 'Transaction', @LockTimeout = -1; select @outcome;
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
alter table "gold"."Dim ""Stores""" drop column "day";
alter table "gold"."Dim ""Stores""" drop column "gone";
alter table "gold"."Dim ""Stores""" add "day" int null;
alter table "gold"."Dim ""Stores""" add "added" bit null;
select left(name, 16) from sys.indexes where object_id = object_id(?) and left(name, 8) = 'smelter_'; -- ["gold"."Dim ""Stores"""]
alter table "gold"."Dim ""Stores""" alter column "n" bigint;

-- A stage
select top (0) * from (select * from dbo.Legacy
) t;
create table #smelter_N ("id" int null, "code" nvarchar(5) collate database_default null, "note" nvarchar(max) collate database_default null, "version" binary(8) null, "at" datetime2(7) null, "doc" xml null);
insert into #smelter_N with (tablock) ("id", "code", "note", "version", "at", "doc") select "id", "code", "note", "version", "at", "doc" from (select * from dbo.Legacy
) t;
drop table #smelter_N;
