-- No warehouse on PostgreSQL has version 1, so this has all its keys and indexes.
alter table etl.counters add primary key (name);
alter table etl.projects add primary key (hash);
alter table etl.runs add primary key (id);
create index on etl.runs (status, id);
create index on etl.runs (schedule, id);
create index on etl.runs (triggered_by, id);
create index on etl.runs (dry_run, id);
alter table etl.steps add primary key (run_id, step);
create index on etl.steps (table_name, run_id);
create index on etl.steps (status, table_name, run_id);
alter table etl.rejects add primary key (table_name, run_id, reject_no);
alter table etl.idempotency_keys add primary key (key_hash, run_id);
alter table etl.schedules add primary key (name, timing);
alter table etl.schedule_owners add primary key (name);
alter table etl.notifications add primary key (run_id, webhook);
alter table etl.tables add primary key (target);
alter table etl.watermarks add primary key (target);
create index on etl.watermark_moves (target, moved_at);
create index on etl.files (target, load_id);
create index on etl.known_rejects (target);
alter table etl.routines add primary key (file_name);
alter table etl.workers add primary key (id);

-- Quartz's clustered job store, with the columns that its JDBC delegate expects.
create table etl.QRTZ_LOCKS (
    SCHED_NAME text not null, LOCK_NAME text not null,
    primary key (SCHED_NAME, LOCK_NAME)
);
insert into etl.QRTZ_LOCKS values ('smelter', 'TRIGGER_ACCESS'), ('smelter', 'STATE_ACCESS');
create table etl.QRTZ_SCHEDULER_STATE (
    SCHED_NAME text not null, INSTANCE_NAME text not null,
    LAST_CHECKIN_TIME bigint not null, CHECKIN_INTERVAL bigint not null,
    primary key (SCHED_NAME, INSTANCE_NAME)
);
create table etl.QRTZ_JOB_DETAILS (
    SCHED_NAME text not null, JOB_NAME text not null, JOB_GROUP text not null,
    DESCRIPTION text null, JOB_CLASS_NAME text not null, IS_DURABLE boolean not null,
    IS_NONCONCURRENT boolean not null, IS_UPDATE_DATA boolean not null, REQUESTS_RECOVERY boolean not null,
    JOB_DATA bytea null,
    primary key (SCHED_NAME, JOB_NAME, JOB_GROUP)
);
create table etl.QRTZ_TRIGGERS (
    SCHED_NAME text not null, TRIGGER_NAME text not null, TRIGGER_GROUP text not null,
    JOB_NAME text not null, JOB_GROUP text not null, DESCRIPTION text null,
    NEXT_FIRE_TIME bigint null, PREV_FIRE_TIME bigint null, PRIORITY int null, TRIGGER_STATE text not null,
    TRIGGER_TYPE text not null, START_TIME bigint not null, END_TIME bigint null,
    CALENDAR_NAME text null, MISFIRE_INSTR smallint null, JOB_DATA bytea null,
    primary key (SCHED_NAME, TRIGGER_NAME, TRIGGER_GROUP)
);
create table etl.QRTZ_FIRED_TRIGGERS (
    SCHED_NAME text not null, ENTRY_ID text not null, TRIGGER_NAME text not null,
    TRIGGER_GROUP text not null, INSTANCE_NAME text not null, FIRED_TIME bigint not null,
    SCHED_TIME bigint not null, PRIORITY int not null, STATE text not null, JOB_NAME text null,
    JOB_GROUP text null, IS_NONCONCURRENT boolean null, REQUESTS_RECOVERY boolean null,
    primary key (SCHED_NAME, ENTRY_ID)
);
create table etl.QRTZ_SIMPLE_TRIGGERS (
    SCHED_NAME text not null, TRIGGER_NAME text not null, TRIGGER_GROUP text not null,
    REPEAT_COUNT bigint not null, REPEAT_INTERVAL bigint not null, TIMES_TRIGGERED bigint not null,
    primary key (SCHED_NAME, TRIGGER_NAME, TRIGGER_GROUP)
);
create table etl.QRTZ_CRON_TRIGGERS (
    SCHED_NAME text not null, TRIGGER_NAME text not null, TRIGGER_GROUP text not null,
    CRON_EXPRESSION text not null, TIME_ZONE_ID text null,
    primary key (SCHED_NAME, TRIGGER_NAME, TRIGGER_GROUP)
);
create table etl.QRTZ_SIMPROP_TRIGGERS (
    SCHED_NAME text not null, TRIGGER_NAME text not null, TRIGGER_GROUP text not null,
    STR_PROP_1 text null, STR_PROP_2 text null, STR_PROP_3 text null,
    INT_PROP_1 int null, INT_PROP_2 int null, LONG_PROP_1 bigint null, LONG_PROP_2 bigint null,
    DEC_PROP_1 numeric(13, 4) null, DEC_PROP_2 numeric(13, 4) null,
    BOOL_PROP_1 boolean null, BOOL_PROP_2 boolean null,
    primary key (SCHED_NAME, TRIGGER_NAME, TRIGGER_GROUP)
);
create table etl.QRTZ_BLOB_TRIGGERS (
    SCHED_NAME text not null, TRIGGER_NAME text not null, TRIGGER_GROUP text not null,
    BLOB_DATA bytea null,
    primary key (SCHED_NAME, TRIGGER_NAME, TRIGGER_GROUP)
);
create table etl.QRTZ_CALENDARS (
    SCHED_NAME text not null, CALENDAR_NAME text not null, CALENDAR bytea not null,
    primary key (SCHED_NAME, CALENDAR_NAME)
);
create table etl.QRTZ_PAUSED_TRIGGER_GRPS (
    SCHED_NAME text not null, TRIGGER_GROUP text not null,
    primary key (SCHED_NAME, TRIGGER_GROUP)
);
