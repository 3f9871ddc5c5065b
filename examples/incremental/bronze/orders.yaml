description: The present state of each order. The later file wins.
source: {file: "*.csv"}
extract: new_files
write: merge
key: [order_id]
deleted_when: status = 'cancelled'
columns:
  order_id: int
  day: date
  status: text(20)
  quantity: int
  price: decimal(8,2)
