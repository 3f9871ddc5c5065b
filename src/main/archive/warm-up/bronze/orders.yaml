source: {file: orders.csv}
columns:
  id: {type: int, required: true}
  customer: {type: text(50), trim: true}
  day: date
  amount: decimal(12,2)
  changed: timestamp
