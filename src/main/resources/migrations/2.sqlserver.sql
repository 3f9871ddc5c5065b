create clustered index known_rejects_by_target on etl.known_rejects (target);
