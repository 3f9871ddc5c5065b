-- The rows that a cursor table has rejected, so that reading them again counts toward no limit.
create table etl.known_rejects (
    target {text(260)} not null,
    row_identity {text} not null
);
