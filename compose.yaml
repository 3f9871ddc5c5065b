# SQL Server, for running the test suite on the real thing. docs/sql-server.md has the commands.
# Starting it accepts Microsoft's licence for the Developer edition, which is not for production.
services:
  sqlserver:
    image: mcr.microsoft.com/mssql/server:2022-latest
    platform: linux/amd64
    environment:
      ACCEPT_EULA: "Y"
      MSSQL_PID: Developer
      MSSQL_SA_PASSWORD: Local_tests_1
    ports:
      - 127.0.0.1:1433:1433
    healthcheck:
      test: /opt/mssql-tools18/bin/sqlcmd -C -b -U sa -P "$$MSSQL_SA_PASSWORD" -Q "select 1"
      interval: 5s
      retries: 24
