source: {file: customers.csv}
columns:
  id: int
  city: text
  card: {mask: last4}
  email: {mask: hash}
