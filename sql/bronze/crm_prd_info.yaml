description: Every version of every product, as the CRM exports them.
source: {file: source_crm/prd_info.csv}
columns:
  prd_id: {type: int, required: true}
  prd_key: text(50)
  prd_nm: text(50)
  prd_cost: int
  prd_line: text(50)
  prd_start_dt: date
  prd_end_dt: date
