# Servers to try Smelter on, and to run its tests on. docs/sql-server.md and docs/postgresql.md have the commands.
# Starting SQL Server accepts Microsoft's licence for the Developer edition, which is not for production.
services:
  sqlserver:
    image: mcr.microsoft.com/mssql/server:2022-latest
    platform: linux/amd64
    environment:
      ACCEPT_EULA: "Y"
      MSSQL_PID: Developer
      # Change data capture needs the Agent, which is off by default.
      MSSQL_AGENT_ENABLED: "true"
      MSSQL_SA_PASSWORD: Local_tests_1
    ports:
      - 127.0.0.1:1433:1433
    healthcheck:
      test: /opt/mssql-tools18/bin/sqlcmd -C -b -U sa -P "$$MSSQL_SA_PASSWORD" -Q "select 1"
      interval: 5s
      retries: 24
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
