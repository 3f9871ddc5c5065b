# A warehouse of two source systems, a CRM and an ERP. Read it layer by layer:
#   bronze/  one YAML file for each source file: its columns and values, typed
#   silver/  one SQL model for each bronze table: cleaned
#   gold/    the star that reports read
layers: [bronze, silver, gold]

params:
  # @batch_date in SQL. Give another with --param batch_date=2026-01-31.
  batch_date: {type: date, default: today}
