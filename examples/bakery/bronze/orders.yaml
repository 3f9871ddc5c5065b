source: {file: "*.jsonl", raw: true}
write: append
