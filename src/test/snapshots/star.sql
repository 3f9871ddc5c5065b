-- Finding the keys
select object_id, name, object_schema_name(parent_object_id), object_name(parent_object_id), delete_referential_action, update_referential_action, is_not_for_replication, is_disabled, object_schema_name(referenced_object_id), object_name(referenced_object_id) from sys.foreign_keys with (nolock) where referenced_object_id = object_id(?) order by name; -- ["gold"."Dim ""Stores"""]
select c.name from sys.foreign_key_columns k join sys.columns c on c.object_id = k.parent_object_id and c.column_id = k.parent_column_id where k.constraint_object_id = ? order by k.constraint_column_id; -- [1]
select c.name from sys.foreign_key_columns k join sys.columns c on c.object_id = k.referenced_object_id and c.column_id = k.referenced_column_id where k.constraint_object_id = ? order by k.constraint_column_id; -- [1]
select c.name from sys.foreign_key_columns k join sys.columns c on c.object_id = k.parent_object_id and c.column_id = k.parent_column_id where k.constraint_object_id = ? order by k.constraint_column_id; -- [2]
select c.name from sys.foreign_key_columns k join sys.columns c on c.object_id = k.referenced_object_id and c.column_id = k.referenced_column_id where k.constraint_object_id = ? order by k.constraint_column_id; -- [2]

-- Truncating, and putting the keys back
alter table "dbo"."Fact" drop constraint "Enforced";
alter table "dbo"."Fact" drop constraint "Disabled";
truncate table "dbo"."Fact";
truncate table "gold"."Dim ""Stores""";
alter table "dbo"."Fact" with check add constraint "Enforced" foreign key ("StoreKey", "Region") references "gold"."Dim ""Stores""" ("Id", "Region") on delete cascade on update set null;
alter table "dbo"."Fact" with nocheck add constraint "Disabled" foreign key ("StoreKey", "Region") references "gold"."Dim ""Stores""" ("Id", "Region") not for replication;
alter table "dbo"."Fact" nocheck constraint "Disabled";

-- Deleting
delete from "dbo"."Fact";
delete from "gold"."Dim ""Stores""";

-- Rows that bring their identity
select count(*) from sys.columns where is_identity = 1 and object_id = object_id(?); -- ["dbo"."Fact"]
set identity_insert "dbo"."Fact" on;
insert into dbo.Fact (Id) values (-1);
set identity_insert "dbo"."Fact" off;
