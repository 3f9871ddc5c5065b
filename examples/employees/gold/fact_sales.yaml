description: One row for each sale, pointing at its seller as they were that day.
source: {file: sales.csv}
write: append
key: [sale_id]
columns:
  sale_id: int
  employee_id: int
  sold_on: date
  amount: decimal(10,2)
lookups:
  employee_key: {table: gold.dim_employees, match: {employee_id: employee_id}, as_of: sold_on}
