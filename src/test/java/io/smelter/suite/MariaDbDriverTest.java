package io.smelter.suite;

/** The scenarios through MariaDB's driver. */
class MariaDbDriverTest extends MySqlScenarios {
    @Override
    String scheme() {
        return "mariadb";
    }
}
