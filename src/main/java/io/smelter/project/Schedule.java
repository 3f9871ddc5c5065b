package io.smelter.project;

import io.smelter.error.Place;
import java.util.List;
import java.util.Map;

/** A run that the service starts by the clock. */
public record Schedule(
        String name,
        Place place,
        Timing timing,
        List<String> select,
        boolean upstream,
        boolean downstream,
        Map<String, String> params,
        boolean fullRefresh,
        boolean reconcile,
        boolean onlyChanged) {}
