description: Employees, with the regions that they have worked in.
source: {file: employees.csv}
# Only the rows that changed since the last load.
extract: {cursor: changed_on}
write: merge
key: [employee_id]
surrogate_key: employee_key
# A version starts when the change happened, not when it was loaded.
changed_at: changed_on
deleted_when: status = 'left'
columns:
  employee_id: int
  name: text(50)                       # a correction rewrites every version
  region: {type: text(20), scd: 2}     # a move starts a new version
  title: {type: text(30), scd: 3}      # previous_title keeps the one before
  status: {type: text(10), store: false}
  changed_on: date
