description: Customers' countries, from the ERP.
source: {file: source_erp/loc_a101.csv}
columns:
  cid: text(50)
  cntry: text(50)
