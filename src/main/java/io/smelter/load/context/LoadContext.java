package io.smelter.load.context;

import io.smelter.control.RunRequest;
import io.smelter.project.graph.Project;
import io.smelter.source.Connectors;
import io.smelter.source.SqlBinder;
import io.smelter.warehouse.Warehouse;
import java.time.Clock;

/** What all the loads of one run share. */
public record LoadContext(Warehouse warehouse, Connectors connectors, RunRequest request, Clock clock) {
    public SqlBinder binder() {
        return connectors.binder();
    }

    public Project project() {
        return binder().project();
    }
}
