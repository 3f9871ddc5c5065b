-- Types in braces are Smelter's own; each engine spells them its way. Times are UTC.

create table etl.counters (
    name {text(20)} not null,
    last_value {bigint} not null
);
insert into etl.counters values ('run', 0), ('load', 0);

-- The project's files as each run was queued with them, with ${VAR} unexpanded.
create table etl.projects (
    hash {text(64)} not null,
    files {text} not null
);

create table etl.runs (
    id {bigint} not null,
    status {text(12)} not null,
    triggered_by {text(20)} not null,
    started_by {text(200)} null,
    schedule {text(100)} null,
    retry_of {bigint} null,
    dry_run {boolean} not null,
    request {text} not null,
    units {text} not null,
    project_hash {text(64)} not null,
    routines_hash {text(64)} not null,
    command_worker {text(100)} null,
    delivery {text} null,
    -- Why it has no steps, and why it is to stop.
    refusal {text} null,
    cancellation {text(300)} null,
    queued_at {timestamp} not null,
    started_at {timestamp} null,
    finished_at {timestamp} null,
    duration_ms {bigint} null,
    -- By status, once it has ended, so that a page of runs need not read their steps.
    step_counts {text(200)} null
);

create table etl.steps (
    run_id {bigint} not null,
    step {int} not null,
    table_name {text(260)} not null,
    status {text(12)} not null,
    attempt {int} not null,
    worker {text(100)} null,
    load_id {bigint} null,
    started_at {timestamp} null,
    finished_at {timestamp} null,
    duration_ms {bigint} null,
    rows_read {bigint} null,
    rows_inserted {bigint} null,
    rows_updated {bigint} null,
    rows_unchanged {bigint} null,
    rows_deleted {bigint} null,
    rows_superseded {bigint} null,
    rows_filtered {bigint} null,
    rows_rejected {bigint} null,
    rows_missing {bigint} null,
    watermark {text(100)} null,
    notes {text} null,
    error {text} null
);

-- Hashes of each Idempotency-Key and its body. A push's names its step, and is free again if that does not load.
create table etl.idempotency_keys (
    key_hash {text(64)} not null,
    run_id {bigint} not null,
    step {int} null,
    body_hash {text(64)} not null
);

create table etl.schedules (
    name {text(100)} not null,
    timing {text(64)} not null,
    fired_until {timestamp} not null
);

create table etl.notifications (
    run_id {bigint} not null,
    webhook {int} not null,
    attempts {int} not null,
    due_at {timestamp} not null
);

create table etl.rejects (
    run_id {bigint} not null,
    table_name {text(260)} not null,
    reject_no {bigint} not null,
    file_name {text} null,
    line {bigint} null,
    column_name {text} null,
    value {text} null,
    reason {text} not null,
    row_data {text} null
);

-- The last load of each table, by its target in lower case.
create table etl.tables (
    target {text(260)} not null,
    made_by_smelter {boolean} not null,
    layout {text} not null,
    lineage {text} not null,
    row_count {bigint} null,
    run_id {bigint} not null,
    load_id {bigint} not null,
    loaded_at {timestamp} not null
);

create table etl.watermarks (
    target {text(260)} not null,
    cursor_name {text(200)} not null,
    value_type {text(20)} not null,
    value {text(100)} not null
);

create table etl.watermark_moves (
    target {text(260)} not null,
    from_value {text(100)} null,
    to_value {text(100)} null,
    run_id {bigint} null,
    moved_by {text(100)} null,
    moved_at {timestamp} not null
);

create table etl.files (
    target {text(260)} not null,
    file_name {text} not null,
    stamp {text(100)} not null,
    fingerprint {text(40)} not null,
    load_id {bigint} not null
);

create table etl.routines (
    file_name {text(400)} not null,
    hash {text(64)} not null,
    applied_at {timestamp} not null
);

create table etl.workers (
    id {text(100)} not null,
    is_service {boolean} not null,
    seen_at {timestamp} not null
);
