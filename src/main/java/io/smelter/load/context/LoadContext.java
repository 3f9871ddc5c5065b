package io.smelter.load.context;

import io.smelter.control.RunRequest;
import io.smelter.source.SqlBinder;
import io.smelter.source.read.Sources;
import io.smelter.warehouse.Warehouse;
import java.time.Clock;

/** What all the loads of one run share. */
public record LoadContext(Warehouse warehouse, Sources sources, RunRequest request, Clock clock) {

    public SqlBinder binder() {
        return sources.binder();
    }
}
