source: {file: orders.csv}
extract: {cursor: changed_on}
write: merge
key: [id]
max_rejects: 5
columns: {id: int, customer_id: int, amount: int, changed_on: date}
