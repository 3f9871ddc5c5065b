description: Order lines, as the CRM exports them. Dates are yyyyMMdd numbers.
source: {file: source_crm/sales_details.csv}
columns:
  sls_ord_num: text(50)
  sls_prd_key: text(50)
  sls_cust_id: int
  sls_order_dt: int
  sls_ship_dt: int
  sls_due_dt: int
  sls_sales: int
  sls_quantity: int
  sls_price: int
