# The file's name makes the table: bronze.crm_cust_info. Each run replaces its rows.
description: Customers, as the CRM exports them.
source: {file: source_crm/cust_info.csv}
# Types are strict. A value that would be rounded or cut rejects its row, and a reject fails the load.
columns:
  cst_id: int
  cst_key: text(50)
  cst_firstname: text(50)
  cst_lastname: text(50)
  cst_marital_status: text(50)
  cst_gndr: text(50)
  cst_create_date: date
