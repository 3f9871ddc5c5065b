package io.smelter.suite;

/** The scenarios through MySQL Connector/J. */
class ConnectorJTest extends MySqlScenarios {
    @Override
    String scheme() {
        return "mysql";
    }
}
