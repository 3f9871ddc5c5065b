name: CI

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  build:
    name: Linters, DuckDB and PostgreSQL
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-java@v4
        with:
          distribution: temurin
          java-version: 17
          cache: maven
      # .ci/run fetches the linters with micromamba.
      - uses: mamba-org/setup-micromamba@v2
      - run: .ci/run

  sqlserver:
    name: SQL Server ${{ matrix.version }}, ${{ matrix.variant }}
    runs-on: ubuntu-24.04
    timeout-minutes: 180
    strategy:
      fail-fast: false
      matrix:
        version: ["2019", "2022"]
        variant: [without snapshots, case-sensitive]
        include:
          # A new server on premises has these settings.
          - variant: without snapshots
            collation: SQL_Latin1_General_CP1_CI_AS
            snapshot: "off"
          - variant: case-sensitive
            collation: Latin1_General_100_CS_AS
            snapshot: "on"
    env:
      SMELTER_TEST_SQLSERVER_VERSION: ${{ matrix.version }}
      SMELTER_TEST_SQLSERVER_COLLATION: ${{ matrix.collation }}
      SMELTER_TEST_SQLSERVER_SNAPSHOT: ${{ matrix.snapshot }}
      SMELTER_TEST_SQLSERVER_URL: jdbc:sqlserver://127.0.0.1:1433;user=sa;password=Local_tests_1;trustServerCertificate=true
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-java@v4
        with:
          distribution: temurin
          java-version: 17
          cache: maven
      - name: Start SQL Server and its Agent
        run: docker compose up --wait sqlserver
      - run: mvn -B verify
      - name: Show the server's log
        if: failure()
        run: docker compose logs --tail 500 sqlserver
      - uses: actions/upload-artifact@v4
        if: failure()
        with:
          name: reports-${{ strategy.job-index }}
          path: target/*-reports
