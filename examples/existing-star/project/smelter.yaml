# Loads the star of ../existing.sql. docs/sql-server.md says how to run it.
layers: [gold]

params:
  batch_date: {type: date, default: today}

groups:
  # One transaction: the foreign keys are dropped, the identities restart, and the keys come back checked.
  star: [gold.stores, gold.titles, gold.sales]
