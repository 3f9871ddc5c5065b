-- With keys, one load's row locks stay out of another's way.
alter table etl.counters add primary key (name);
alter table etl.projects add primary key (hash);
alter table etl.runs add primary key (id);
-- It covers its readers: one that went on to the table could deadlock with an update, which goes the other way.
create index runs_by_status on etl.runs (status, id)
    include (triggered_by, started_by, schedule, retry_of, request, cancellation, queued_at, started_at, finished_at, duration_ms, step_counts);
create index runs_by_schedule on etl.runs (schedule, id) include (status);
create index runs_by_trigger on etl.runs (triggered_by, id);
create index dry_runs on etl.runs (dry_run, id);
alter table etl.steps add primary key (run_id, step);
create index steps_by_table on etl.steps (table_name, run_id);
create index steps_by_status on etl.steps (status, table_name, run_id);
-- A load holds its rejects until it commits, and must not hold the other loads' with them.
alter table etl.rejects add primary key (table_name, run_id, reject_no) with (allow_page_locks = off);
alter table etl.rejects set (lock_escalation = disable);
alter table etl.idempotency_keys add primary key (key_hash, run_id);
alter table etl.schedules add primary key (name, timing);
alter table etl.notifications add primary key (run_id, webhook);
alter table etl.tables add primary key (target);
alter table etl.watermarks add primary key (target);
create clustered index watermark_moves_by_target on etl.watermark_moves (target, moved_at);
create clustered index files_by_target on etl.files (target, load_id);
alter table etl.routines add primary key (file_name);
alter table etl.workers add primary key (id);
GO

-- Quartz's clustered job store, with the columns that its JDBC delegate expects.
create table etl.QRTZ_LOCKS (
    SCHED_NAME nvarchar(40) not null, LOCK_NAME nvarchar(40) not null,
    primary key (SCHED_NAME, LOCK_NAME)
);
insert into etl.QRTZ_LOCKS values ('smelter', 'TRIGGER_ACCESS'), ('smelter', 'STATE_ACCESS');
create table etl.QRTZ_SCHEDULER_STATE (
    SCHED_NAME nvarchar(40) not null, INSTANCE_NAME nvarchar(200) not null,
    LAST_CHECKIN_TIME bigint not null, CHECKIN_INTERVAL bigint not null,
    primary key (SCHED_NAME, INSTANCE_NAME)
);
create table etl.QRTZ_JOB_DETAILS (
    SCHED_NAME nvarchar(40) not null, JOB_NAME nvarchar(200) not null, JOB_GROUP nvarchar(200) not null,
    DESCRIPTION nvarchar(250) null, JOB_CLASS_NAME nvarchar(250) not null, IS_DURABLE nvarchar(5) not null,
    IS_NONCONCURRENT nvarchar(5) not null, IS_UPDATE_DATA nvarchar(5) not null, REQUESTS_RECOVERY nvarchar(5) not null,
    JOB_DATA varbinary(max) null,
    primary key (SCHED_NAME, JOB_NAME, JOB_GROUP)
);
create table etl.QRTZ_TRIGGERS (
    SCHED_NAME nvarchar(40) not null, TRIGGER_NAME nvarchar(200) not null, TRIGGER_GROUP nvarchar(200) not null,
    JOB_NAME nvarchar(200) not null, JOB_GROUP nvarchar(200) not null, DESCRIPTION nvarchar(250) null,
    NEXT_FIRE_TIME bigint null, PREV_FIRE_TIME bigint null, PRIORITY int null, TRIGGER_STATE nvarchar(16) not null,
    TRIGGER_TYPE nvarchar(8) not null, START_TIME bigint not null, END_TIME bigint null,
    CALENDAR_NAME nvarchar(200) null, MISFIRE_INSTR smallint null, JOB_DATA varbinary(max) null,
    primary key (SCHED_NAME, TRIGGER_NAME, TRIGGER_GROUP)
);
create table etl.QRTZ_FIRED_TRIGGERS (
    SCHED_NAME nvarchar(40) not null, ENTRY_ID nvarchar(200) not null, TRIGGER_NAME nvarchar(200) not null,
    TRIGGER_GROUP nvarchar(200) not null, INSTANCE_NAME nvarchar(200) not null, FIRED_TIME bigint not null,
    SCHED_TIME bigint not null, PRIORITY int not null, STATE nvarchar(16) not null, JOB_NAME nvarchar(200) null,
    JOB_GROUP nvarchar(200) null, IS_NONCONCURRENT nvarchar(5) null, REQUESTS_RECOVERY nvarchar(5) null,
    primary key (SCHED_NAME, ENTRY_ID)
);
create table etl.QRTZ_SIMPLE_TRIGGERS (
    SCHED_NAME nvarchar(40) not null, TRIGGER_NAME nvarchar(200) not null, TRIGGER_GROUP nvarchar(200) not null,
    REPEAT_COUNT bigint not null, REPEAT_INTERVAL bigint not null, TIMES_TRIGGERED bigint not null,
    primary key (SCHED_NAME, TRIGGER_NAME, TRIGGER_GROUP)
);
create table etl.QRTZ_CRON_TRIGGERS (
    SCHED_NAME nvarchar(40) not null, TRIGGER_NAME nvarchar(200) not null, TRIGGER_GROUP nvarchar(200) not null,
    CRON_EXPRESSION nvarchar(120) not null, TIME_ZONE_ID nvarchar(80) null,
    primary key (SCHED_NAME, TRIGGER_NAME, TRIGGER_GROUP)
);
create table etl.QRTZ_SIMPROP_TRIGGERS (
    SCHED_NAME nvarchar(40) not null, TRIGGER_NAME nvarchar(200) not null, TRIGGER_GROUP nvarchar(200) not null,
    STR_PROP_1 nvarchar(512) null, STR_PROP_2 nvarchar(512) null, STR_PROP_3 nvarchar(512) null,
    INT_PROP_1 int null, INT_PROP_2 int null, LONG_PROP_1 bigint null, LONG_PROP_2 bigint null,
    DEC_PROP_1 numeric(13, 4) null, DEC_PROP_2 numeric(13, 4) null,
    BOOL_PROP_1 nvarchar(5) null, BOOL_PROP_2 nvarchar(5) null,
    primary key (SCHED_NAME, TRIGGER_NAME, TRIGGER_GROUP)
);
create table etl.QRTZ_BLOB_TRIGGERS (
    SCHED_NAME nvarchar(40) not null, TRIGGER_NAME nvarchar(200) not null, TRIGGER_GROUP nvarchar(200) not null,
    BLOB_DATA varbinary(max) null,
    primary key (SCHED_NAME, TRIGGER_NAME, TRIGGER_GROUP)
);
create table etl.QRTZ_CALENDARS (
    SCHED_NAME nvarchar(40) not null, CALENDAR_NAME nvarchar(200) not null, CALENDAR varbinary(max) not null,
    primary key (SCHED_NAME, CALENDAR_NAME)
);
create table etl.QRTZ_PAUSED_TRIGGER_GRPS (
    SCHED_NAME nvarchar(40) not null, TRIGGER_GROUP nvarchar(200) not null,
    primary key (SCHED_NAME, TRIGGER_GROUP)
);
