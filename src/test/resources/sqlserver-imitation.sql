-- SQL Server's change data capture, change tracking and rowversion, imitated in PostgreSQL in the shape that Microsoft
-- documents. One writer commits at a time. A log position is the writer's transaction id, which a restore never reuses.
create schema dbo;
create schema sys;
create schema cdc;
create schema imitation;
create domain datetime2 as timestamp;
create domain rowversion as bytea;

create table imitation.options (cdc boolean, snapshot smallint, captured_up_to bigint, omits_unchanged_text boolean,
  hides_change_tables boolean);
insert into imitation.options values (false, 0, null, false, false);
create table imitation.commits (lsn bigint primary key, version bigint, at timestamp);
create table imitation.instances (name text, source regclass, oldest bigint);
create table imitation.captured (instance text, name text, id int, is_computed boolean, ordinal int);
create table imitation.changes (id serial, instance text, lsn bigint, operation int, mask bytea, image jsonb);
create table imitation.tracked (source regclass, oldest bigint);
create table imitation.tracked_keys (source regclass, version bigint, key jsonb);
create sequence imitation.row_versions;

create function imitation.lsn(bigint) returns bytea strict return '\x0000'::bytea || int8send($1);
create function imitation.number(bytea) returns bigint return ('x' || encode(substr($1, 3), 'hex'))::bit(64)::bigint;
create function imitation.commit() returns imitation.commits language sql as $$
  insert into imitation.commits
  select txid_current(), coalesce(max(version), 0) + 1, now() at time zone 'utc' from imitation.commits
  on conflict do nothing;
  select * from imitation.commits where lsn = txid_current() $$;

-- The catalog
create function db_name() returns text return current_database()::text;
create function user_name() returns text return current_user::text;
create function has_perms_by_name(text, text, text) returns int return has_table_privilege($1, $3)::int * (
  select (not hides_change_tables)::int from imitation.options);
create function object_id(text) returns int return to_regclass($1)::int;
create function getdate() returns timestamp return now() at time zone 'utc';
create function datediff_minutes(timestamp, timestamp) returns int return extract(epoch from $2 - $1)::int / 60;
create view sys.databases as
  select db_name() as name, cdc as is_cdc_enabled, snapshot as snapshot_isolation_state from imitation.options;
create view sys.columns as
  select attrelid::int as object_id, attname::text as name, attnum::int as column_id, (attgenerated <> '')::int as is_computed
  from pg_attribute where attnum > 0 and not attisdropped;
create view sys.indexes as
  select indrelid::int as object_id, indexrelid::int as index_id, indisunique::int as is_unique,
    indisprimary::int as is_primary_key, (indpred is not null)::int as has_filter, 0 as is_disabled
  from pg_index;
create view sys.index_columns as
  select indrelid::int as object_id, indexrelid::int as index_id, k.id::int as column_id, k.place::int as key_ordinal
  from pg_index, unnest(indkey) with ordinality k (id, place);

-- Change tracking. The right to run changetable stands for all grants.
create function change_tracking_current_version() returns bigint
  return (select coalesce(max(version), 0) from imitation.commits);
create function change_tracking_min_valid_version(int) returns bigint
  return (select oldest from imitation.tracked where source::int = $1);
create function sys.changetable(anyelement, bigint) returns setof anyelement language sql as $$
  select (jsonb_populate_record($1, key)).*
  from (select distinct key from imitation.tracked_keys where source = pg_typeof($1)::text::regclass and version > $2) k $$;
revoke execute on function sys.changetable from public;

-- Change data capture
create function sys.fn_cdc_get_min_lsn(text) returns bytea return imitation.lsn(coalesce((
  select oldest from imitation.instances
  where name = $1 and has_function_privilege('sys.changetable(anyelement, bigint)', 'execute')), 0));
create function sys.fn_cdc_get_max_lsn() returns bytea return imitation.lsn((
  select max(lsn) from imitation.commits, imitation.options where lsn <= coalesce(captured_up_to, lsn)));
-- A mask lists the ordinals of the columns that changed. Null stands for all.
create function sys.fn_cdc_is_bit_set(int, bytea) returns int
  return coalesce(position(set_byte('\x00', 0, $1) in $2) > 0, true)::int;
create function sys.fn_cdc_map_lsn_to_time(bytea) returns timestamp
  return (select at from imitation.commits where lsn = imitation.number($1));
create function sys.sp_cdc_get_captured_columns(text)
returns table (source_schema text, source_table text, capture_instance text, column_name text, column_id int,
  column_ordinal int)
language sql as $$
  select 'dbo', relname, instance, c.name, id, ordinal
  from imitation.captured c join imitation.instances i on i.name = instance join pg_class on oid = source
  where instance = $1 $$;

-- The rows are stored in the wrong order, and __$seqval runs backwards, so only __$command_id orders a transaction.
create function imitation.changes_of(text) returns setof imitation.changes language sql as $$
  select * from imitation.changes where instance = $1 order by id desc $$;

create procedure imitation.capture(source regclass, instance text) language plpgsql as $$
begin
  insert into imitation.instances values (instance, source, (imitation.commit()).lsn);
  insert into imitation.captured select instance, name, column_id, is_computed = 1, row_number() over (order by column_id)
  from sys.columns where object_id = source::int;
  execute format('create table cdc.%I (like %s)', instance, source);
  execute format($f$ create view cdc.%I as
    select imitation.lsn(lsn) as "__$start_lsn", imitation.lsn(1000000 - id + operation / 4) as "__$seqval",
      operation as "__$operation", mask as "__$update_mask", (jsonb_populate_record(null::cdc.%2$I, image)).*,
      id - operation / 4 as "__$command_id"
    from imitation.changes_of(%2$L) $f$, instance || '_CT', instance);
  call imitation.watch(source);
end $$;

-- What writes both records
create function imitation.record(changed regclass, operation int, image jsonb, other jsonb default null)
returns void language sql as $$
  insert into imitation.changes (instance, lsn, operation, mask, image)
  select i.name, (imitation.commit()).lsn, operation, case when other is not null then mask end, kept
  from imitation.instances i, imitation.options, lateral (
    select coalesce(string_agg(set_byte('\x00', 0, ordinal), '') filter (where is_changed), '') as mask,
      jsonb_object_agg(c.name, image -> c.name)
        filter (where is_changed or atttypid <> 'text'::regtype or (operation = 4 and not omits_unchanged_text)) as kept
    from imitation.captured c join pg_attribute on attrelid = changed and attnum = c.id and not attisdropped,
      lateral (select image -> c.name is distinct from other -> c.name as is_changed) d
    where c.instance = i.name and not c.is_computed) v
  where source = changed;
  insert into imitation.tracked_keys
  select changed, (imitation.commit()).version, jsonb_build_object('id', image -> 'id')
  from imitation.tracked where source = changed and operation <> 4 $$;

-- The primary key is always called id. A change of it is a delete and an insert.
create function imitation.on_change() returns trigger language plpgsql as $$
begin
  if tg_op = 'TRUNCATE' then
    delete from imitation.tracked_keys where source = tg_relid;
    update imitation.tracked set oldest = change_tracking_current_version() where source = tg_relid;
  elsif tg_op = 'UPDATE' and old.id = new.id then
    perform imitation.record(tg_relid, 3, to_jsonb(old), to_jsonb(new));
    perform imitation.record(tg_relid, 4, to_jsonb(new), to_jsonb(old));
  else
    perform imitation.record(tg_relid, 1, to_jsonb(old)) where tg_op <> 'INSERT';
    perform imitation.record(tg_relid, 2, to_jsonb(new)) where tg_op <> 'DELETE';
  end if;
  return null;
end $$;

create procedure imitation.watch(source regclass) language plpgsql as $$
begin
  execute format('create or replace trigger changed after insert or update or delete on %s
    for each row execute function imitation.on_change()', source);
  execute format('create or replace trigger truncated after truncate on %s execute function imitation.on_change()', source);
end $$;

create procedure imitation.clean_up() language sql as $$
  select imitation.commit();
  update imitation.instances set oldest = txid_current();
  update imitation.tracked set oldest = change_tracking_current_version();
  delete from imitation.commits where lsn < txid_current();
  delete from imitation.changes;
  delete from imitation.tracked_keys $$;

-- Rowversion, in a column called rv. An open transaction holds a lock on each version that it has used.
create function imitation.stamp() returns trigger language plpgsql as $$
begin
  new.rv := int8send(nextval('imitation.row_versions'));
  perform pg_advisory_xact_lock(currval('imitation.row_versions'));
  return new;
end $$;
create function min_active_rowversion() returns bytea return int8send(coalesce(
  (select min(objid::bigint) from pg_locks
   where locktype = 'advisory' and database = (select oid from pg_database where datname = db_name())),
  (select last_value + is_called::int from imitation.row_versions)));
