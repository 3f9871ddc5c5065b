create clustered index known_rejects_by_target on etl.known_rejects (target);
alter table etl.schedule_owners add primary key (name);
