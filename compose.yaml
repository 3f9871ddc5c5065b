# Servers to try Smelter on, and to run its tests on. docs/sql-server.md and docs/postgresql.md have the commands.
# Starting SQL Server accepts Microsoft's licence for the Developer edition, which is not for production.
services:
  sqlserver:
    image: mcr.microsoft.com/mssql/server:${SMELTER_TEST_SQLSERVER_VERSION:-2022}-latest
    platform: linux/amd64
    environment:
      ACCEPT_EULA: "Y"
      MSSQL_PID: Developer
      # Change data capture needs the Agent, which is off by default.
      MSSQL_AGENT_ENABLED: "true"
      MSSQL_COLLATION: ${SMELTER_TEST_SQLSERVER_COLLATION:-SQL_Latin1_General_CP1_CI_AS}
      MSSQL_SA_PASSWORD: Local_tests_1
    ports:
      - 127.0.0.1:1433:1433
    healthcheck:
      # The server answers before its collation is set and before the Agent has connected.
      test: >-
        /opt/mssql-tools18/bin/sqlcmd -C -b -U sa -P "$$MSSQL_SA_PASSWORD" -Q
        "if cast(serverproperty('Collation') as sysname) <> '$$MSSQL_COLLATION'
        or not exists (select 1 from sys.dm_exec_sessions where program_name like 'SQLAgent%')
        throw 50000, 'The server is starting.', 1"
      interval: 5s
      retries: 48
  postgres:
    image: postgres:17
    profiles: [postgres]
    environment:
      POSTGRES_USER: smelter
      POSTGRES_PASSWORD: Local_tests_1
      POSTGRES_DB: dw
    ports:
      - 127.0.0.1:5432:5432
    healthcheck:
      test: pg_isready -h 127.0.0.1 -U smelter -d dw
      interval: 5s
      retries: 24
