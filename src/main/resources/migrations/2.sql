-- The rows that a cursor table has rejected, so that reading them again counts toward no limit.
create table etl.known_rejects (
    target {text(260)} not null,
    row_identity {text} not null
);

-- Where the process that queued the run reads its inputs. Only a process that reads the same ones works on it.
alter table etl.runs add input_signature {text} null;

-- The unfinished runs that the process may work on, and the schedules that it fires.
alter table etl.workers add duties {text} null;

-- The services that fire each schedule: those with these inputs, and with most of these tables in their project.
create table etl.schedule_owners (
    name {text(100)} not null,
    owner {text} not null,
    -- The owner from which it was taken while that was away, and which gets it back on its return.
    former_owner {text} null
);

-- The code of a step's error, and its message without values from the data, for the callers that may see none.
alter table etl.steps add error_code {text(40)} null;
alter table etl.steps add error_without_data {text} null;

-- Rejects now commit with their step's end. The first release could leave some behind for a step that is to run again.
delete from etl.rejects where exists (
    select 1 from etl.steps s
    where s.run_id = rejects.run_id and s.table_name = rejects.table_name and s.status in ('queued', 'running')
);
