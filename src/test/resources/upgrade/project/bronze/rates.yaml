source:
  url: "http://127.0.0.1:18431/rates.csv?api_key=made-up-key&since={watermark:0}"
  headers: {Authorization: Bearer made-up-token}
extract: {cursor: id}
write: merge
key: [id]
columns: {id: int}
