package io.smelter.warehouse.engine;

import io.smelter.sql.Engine;
import io.smelter.warehouse.Address;
import io.smelter.warehouse.Dialect;
import io.smelter.warehouse.Warehouse;
import io.smelter.warehouse.duckdb.DuckDbDialect;
import io.smelter.warehouse.duckdb.DuckDbWarehouse;
import io.smelter.warehouse.postgres.PostgresDialect;
import io.smelter.warehouse.postgres.PostgresWarehouse;
import io.smelter.warehouse.sqlserver.SqlServerDialect;
import io.smelter.warehouse.sqlserver.SqlServerWarehouse;

/** The one place that knows each engine's own classes. */
public final class Engines {
    private Engines() {}

    public static Dialect dialect(Engine engine) {
        return switch (engine) {
            case DUCKDB -> new DuckDbDialect();
            case SQLSERVER -> new SqlServerDialect();
            case POSTGRES -> new PostgresDialect(null);
        };
    }

    /**
     * Connects, making the file of an embedded warehouse if it is missing.
     *
     * @throws Failure with the cause and the remedy
     */
    public static Warehouse open(Address address, Warehouse.Options options) {
        return switch (address.engine()) {
            case DUCKDB -> DuckDbWarehouse.at(((Address.DuckDb) address).file(), options);
            case SQLSERVER -> SqlServerWarehouse.open((Address.Server) address, options);
            case POSTGRES -> PostgresWarehouse.open((Address.Server) address, options);
        };
    }

    /** An empty DuckDB that lasts until it is closed. */
    public static Warehouse inMemory(Warehouse.Options options) {
        return DuckDbWarehouse.at(null, options);
    }
}
