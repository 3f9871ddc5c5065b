source: {file: tickets.csv}
extract: {cursor: id}
write: append
key: [id]
columns: {id: int}
