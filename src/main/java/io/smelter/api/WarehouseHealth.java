package io.smelter.api;

import jakarta.inject.Singleton;
import org.eclipse.microprofile.health.HealthCheck;
import org.eclipse.microprofile.health.HealthCheckResponse;
import org.eclipse.microprofile.health.HealthCheckResponseBuilder;
import org.eclipse.microprofile.health.Readiness;

/** Readiness only: restarting the service would not bring a database back, so liveness has no check. */
@Readiness
@Singleton
final class WarehouseHealth implements HealthCheck {
    private final WarehouseProbe warehouse;

    WarehouseHealth(WarehouseProbe warehouse) {
        this.warehouse = warehouse;
    }

    @Override
    public HealthCheckResponse call() {
        HealthCheckResponseBuilder check =
                HealthCheckResponse.named("warehouse").up();
        warehouse.probe().ifPresent(trouble -> check.down().withData("cause", trouble));
        return check.build();
    }
}
