source: {file: "*.jsonl"}
write: append
key: [id]
max_rejects: 1
columns: {id: int}
