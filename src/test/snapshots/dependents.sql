select object_id(?), objectproperty(object_id(?), 'IsView'); -- ["gold"."Dim ""Stores""", "gold"."Dim ""Stores"""]
select c.name, coalesce(t.name, type_name(c.user_type_id)) as base, c.max_length, c.precision, c.scale, t.scale as finest_scale, c.collation_name, c.is_nullable, c.is_identity, case when c.default_object_id <> 0 then object_definition(c.default_object_id) end as by_default from sys.columns c left join sys.types t on t.user_type_id = c.system_type_id where c.object_id = 41 order by c.column_id;

-- A column is added in the middle, and another is removed
select left(name, 16) from sys.indexes where object_id = object_id(?) and left(name, 8) = 'smelter_'; -- ["gold"."Dim ""Stores"""]
select state, permission_name, col_name(major_id, minor_id), user_name(grantee_principal_id) from sys.database_permissions where class = 1 and major_id = object_id(?) order by minor_id; -- ["gold"."Dim ""Stores"""]
select index_id, col_name(object_id, column_id), key_ordinal, is_descending_key, is_included_column, partition_ordinal from sys.index_columns where object_id = object_id(?) order by index_id, key_ordinal, index_column_id; -- ["gold"."Dim ""Stores"""]
select i.index_id, i.name, i.type, i.is_unique, i.is_primary_key, i.is_unique_constraint, i.filter_definition, i.fill_factor, i.is_padded, i.ignore_dup_key, i.allow_row_locks, i.allow_page_locks, i.is_disabled, s.name as space, s.is_default, (select max(p.data_compression_desc) from sys.partitions p where p.object_id = i.object_id and p.index_id = i.index_id) as compression from sys.indexes i left join sys.data_spaces s on s.data_space_id = i.data_space_id where i.object_id = object_id(?) and i.type in (1, 2, 6) and i.is_hypothetical = 0 order by i.index_id; -- ["gold"."Dim ""Stores"""]
select stats_id, name, filter_definition from sys.stats where object_id = object_id(?) and user_created = 1; -- ["gold"."Dim ""Stores"""]
select col_name(object_id, column_id) from sys.stats_columns where object_id = object_id(?) and stats_id = 7 order by stats_column_id; -- ["gold"."Dim ""Stores"""]
select name, col_name(parent_object_id, parent_column_id), definition from sys.default_constraints with (nolock) where parent_object_id = object_id(?) order by name; -- ["gold"."Dim ""Stores"""]
select name, definition, is_disabled, is_not_trusted, is_not_for_replication from sys.check_constraints with (nolock) where parent_object_id = object_id(?) order by name; -- ["gold"."Dim ""Stores"""]
select object_id, name, object_schema_name(parent_object_id), object_name(parent_object_id), delete_referential_action, update_referential_action, is_not_for_replication, is_disabled, object_schema_name(referenced_object_id), object_name(referenced_object_id) from sys.foreign_keys with (nolock) where parent_object_id = object_id(?) order by name; -- ["gold"."Dim ""Stores"""]
select c.name from sys.foreign_key_columns k join sys.columns c on c.object_id = k.parent_object_id and c.column_id = k.parent_column_id where k.constraint_object_id = ? order by k.constraint_column_id; -- [1]
select c.name from sys.foreign_key_columns k join sys.columns c on c.object_id = k.referenced_object_id and c.column_id = k.referenced_column_id where k.constraint_object_id = ? order by k.constraint_column_id; -- [1]
alter table "gold"."Dim ""Stores""" drop constraint "FK_city";
alter table "gold"."Dim ""Stores""" drop constraint "CK_price";
alter table "gold"."Dim ""Stores""" drop constraint "DF_price";
drop statistics "gold"."Dim ""Stores"""."Prices";
alter table "gold"."Dim ""Stores""" drop constraint "Disabled";
drop index "Analytics" on "gold"."Dim ""Stores""";
drop index "OnTheRemovedColumn" on "gold"."Dim ""Stores""";
drop index "Covering" on "gold"."Dim ""Stores""";
alter table "gold"."Dim ""Stores""" drop column "city";
alter table "gold"."Dim ""Stores""" drop column "price";
alter table "gold"."Dim ""Stores""" drop column "seen";
alter table "gold"."Dim ""Stores""" drop column "coarse";
alter table "gold"."Dim ""Stores""" drop column "hash";
alter table "gold"."Dim ""Stores""" drop column "doc";
alter table "gold"."Dim ""Stores""" add "added" int null;
alter table "gold"."Dim ""Stores""" add "city" nvarchar(20) null;
alter table "gold"."Dim ""Stores""" add "price" money null;
alter table "gold"."Dim ""Stores""" add "seen" datetime null;
alter table "gold"."Dim ""Stores""" add "coarse" datetime2(6) null;
alter table "gold"."Dim ""Stores""" add "doc" xml null;
create unique nonclustered index "Covering" on "gold"."Dim ""Stores""" ("seen" desc, "id") include ("price") where ([price]>(0)) with (fillfactor = 80, pad_index = on, allow_page_locks = off, data_compression = page) on "Monthly" ("seen");
create nonclustered columnstore index "Analytics" on "gold"."Dim ""Stores""" ("price");
alter table "gold"."Dim ""Stores""" add constraint "Disabled" unique nonclustered ("city") on "Indexes";
alter index "Disabled" on "gold"."Dim ""Stores""" disable;
create statistics "Prices" on "gold"."Dim ""Stores""" ("price", "code");
alter table "gold"."Dim ""Stores""" add constraint "DF_price" default ((0)) for "price";
alter table "gold"."Dim ""Stores""" with nocheck add constraint "CK_price" check ([price]>=(0));
alter table "gold"."Dim ""Stores""" nocheck constraint "CK_price";
alter table "gold"."Dim ""Stores""" with check add constraint "FK_city" foreign key ("city") references "dbo"."Cities" ("city");
deny SELECT on "gold"."Dim ""Stores""" ("price") to "interns";
select schema_name(o.schema_id), o.name, o.type, m.definition from sys.sql_modules m with (nolock) join sys.objects o with (nolock) on o.object_id = m.object_id where o.type in ('V', 'IF') and m.definition like '%*%';

-- The primary key is widened
select left(name, 16) from sys.indexes where object_id = object_id(?) and left(name, 8) = 'smelter_'; -- ["gold"."Dim ""Stores"""]
select object_id(?), objectproperty(object_id(?), 'IsView'); -- ["gold"."Dim ""Stores""", "gold"."Dim ""Stores"""]
select c.name, coalesce(t.name, type_name(c.user_type_id)) as base, c.max_length, c.precision, c.scale, t.scale as finest_scale, c.collation_name, c.is_nullable, c.is_identity, case when c.default_object_id <> 0 then object_definition(c.default_object_id) end as by_default from sys.columns c left join sys.types t on t.user_type_id = c.system_type_id where c.object_id = 41 order by c.column_id;
select index_id, col_name(object_id, column_id), key_ordinal, is_descending_key, is_included_column, partition_ordinal from sys.index_columns where object_id = object_id(?) order by index_id, key_ordinal, index_column_id; -- ["gold"."Dim ""Stores"""]
select i.index_id, i.name, i.type, i.is_unique, i.is_primary_key, i.is_unique_constraint, i.filter_definition, i.fill_factor, i.is_padded, i.ignore_dup_key, i.allow_row_locks, i.allow_page_locks, i.is_disabled, s.name as space, s.is_default, (select max(p.data_compression_desc) from sys.partitions p where p.object_id = i.object_id and p.index_id = i.index_id) as compression from sys.indexes i left join sys.data_spaces s on s.data_space_id = i.data_space_id where i.object_id = object_id(?) and i.type in (1, 2, 6) and i.is_hypothetical = 0 order by i.index_id; -- ["gold"."Dim ""Stores"""]
select stats_id, name, filter_definition from sys.stats where object_id = object_id(?) and user_created = 1; -- ["gold"."Dim ""Stores"""]
select col_name(object_id, column_id) from sys.stats_columns where object_id = object_id(?) and stats_id = 7 order by stats_column_id; -- ["gold"."Dim ""Stores"""]
select name, col_name(parent_object_id, parent_column_id), definition from sys.default_constraints with (nolock) where parent_object_id = object_id(?) order by name; -- ["gold"."Dim ""Stores"""]
select name, definition, is_disabled, is_not_trusted, is_not_for_replication from sys.check_constraints with (nolock) where parent_object_id = object_id(?) order by name; -- ["gold"."Dim ""Stores"""]
select object_id, name, object_schema_name(parent_object_id), object_name(parent_object_id), delete_referential_action, update_referential_action, is_not_for_replication, is_disabled, object_schema_name(referenced_object_id), object_name(referenced_object_id) from sys.foreign_keys with (nolock) where parent_object_id = object_id(?) order by name; -- ["gold"."Dim ""Stores"""]
select c.name from sys.foreign_key_columns k join sys.columns c on c.object_id = k.parent_object_id and c.column_id = k.parent_column_id where k.constraint_object_id = ? order by k.constraint_column_id; -- [1]
select c.name from sys.foreign_key_columns k join sys.columns c on c.object_id = k.referenced_object_id and c.column_id = k.referenced_column_id where k.constraint_object_id = ? order by k.constraint_column_id; -- [1]
drop index "Covering" on "gold"."Dim ""Stores""";
alter table "gold"."Dim ""Stores""" drop constraint "PK";
alter table "gold"."Dim ""Stores""" alter column "id" bigint not null;
alter table "gold"."Dim ""Stores""" add constraint "PK" primary key clustered ("id");
create unique nonclustered index "Covering" on "gold"."Dim ""Stores""" ("seen" desc, "id") include ("price", "hash") where ([price]>(0)) with (fillfactor = 80, pad_index = on, allow_page_locks = off, data_compression = page) on "Monthly" ("seen");
select schema_name(o.schema_id), o.name, o.type, m.definition from sys.sql_modules m with (nolock) join sys.objects o with (nolock) on o.object_id = m.object_id where o.type in ('V', 'IF') and m.definition like '%*%';

-- The table is made anew
select state, permission_name, col_name(major_id, minor_id), user_name(grantee_principal_id) from sys.database_permissions where class = 1 and major_id = object_id(?) order by minor_id; -- ["gold"."Dim ""Stores"""]
drop table "gold"."Dim ""Stores""";
create table "gold"."Dim ""Stores""" ("id" int null, "code" varchar(5) collate Cyrillic_General_CI_AS null, "note" varchar(max) collate Latin1_General_CI_AS null, "added" int null, "city" nvarchar(20) null, "price" money null, "seen" datetime null, "coarse" datetime2(6) null, "doc" xml null);
grant SELECT on "gold"."Dim ""Stores""" to "analysts" with grant option;
deny SELECT on "gold"."Dim ""Stores""" ("price") to "interns";
select schema_name(o.schema_id), o.name, o.type, m.definition from sys.sql_modules m with (nolock) join sys.objects o with (nolock) on o.object_id = m.object_id where o.type in ('V', 'IF') and m.definition like '%*%';
