-- A load holds its known rejects until it commits, and must not hold the other tables' with them.
create clustered index known_rejects_by_target on etl.known_rejects (target) with (allow_page_locks = off);
alter table etl.known_rejects set (lock_escalation = disable);
alter table etl.schedule_owners add primary key (name);

-- A source's position may be of any length. DuckDB's text has no limit to lift.
alter table etl.watermarks alter column value {text};
alter table etl.watermark_moves alter column from_value {text};
alter table etl.watermark_moves alter column to_value {text};
alter table etl.steps alter column watermark {text};
