description: Customers' birthdates and genders, from the ERP.
# The ERP writes CUST_AZ12.csv and CID. File and column names match in any letter case.
source: {file: source_erp/cust_az12.csv}
columns:
  cid: text(50)
  bdate: date
  gen: text(50)
