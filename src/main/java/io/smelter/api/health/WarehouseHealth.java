package io.smelter.api.health;

import jakarta.inject.Singleton;
import org.eclipse.microprofile.health.HealthCheck;
import org.eclipse.microprofile.health.HealthCheckResponse;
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
        // Anybody may ask, so the cause stays in the log.
        return HealthCheckResponse.named("warehouse")
                .status(warehouse.probe().isEmpty())
                .build();
    }
}
