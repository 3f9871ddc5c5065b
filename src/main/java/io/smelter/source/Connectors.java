package io.smelter.source;

import io.smelter.project.Table;
import io.smelter.source.spool.Spool;

/** Gives the connector of each table for one run, and what they share. */
public interface Connectors {
    SourceConnector of(Table table);

    SqlBinder binder();

    Spool spool();
}
