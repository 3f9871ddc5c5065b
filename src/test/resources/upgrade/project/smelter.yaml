connections:
  # The old password was made-up-in-comment.
  ledger: {url: "jdbc:sqlite::memory:", password: &shared "${LEDGER_PASSWORD:made-up-default}"}
  archive: {url: "jdbc:postgresql://archive.invalid/erp?password=made-up-in-url", user: etl}
  spare: {url: "jdbc:postgresql://spare.invalid/erp", password: *shared}
notify:
  - {url: "http://127.0.0.1:18431/made-up-hook"}
keep_runs: 36500d
