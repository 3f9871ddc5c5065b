description: Product categories, from the ERP.
source: {file: source_erp/px_cat_g1v2.csv}
columns:
  id: text(50)
  cat: text(50)
  subcat: text(50)
  maintenance: text(50)
