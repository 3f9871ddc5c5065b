source: {connection: ledger, query: "select 1 as id, 'cash' as name union all select 2, 'bank'"}
extract: {cursor: id}
write: merge
key: [id]
columns: {id: int, name: text}
