package io.smelter.api.health;

import jakarta.inject.Singleton;
import org.eclipse.microprofile.health.HealthCheck;
import org.eclipse.microprofile.health.HealthCheckResponse;
import org.eclipse.microprofile.health.Readiness;

/**
 * Reports the warehouse in the readiness check. Liveness has no check, because a restart would not bring a database
 * back.
 */
@Readiness
@Singleton
final class WarehouseHealth implements HealthCheck {
    private final WarehouseProbe warehouse;

    WarehouseHealth(WarehouseProbe warehouse) {
        this.warehouse = warehouse;
    }

    @Override
    public HealthCheckResponse call() {
        // This check needs no token, so it does not give the cause.
        return HealthCheckResponse.named("warehouse")
                .status(warehouse.probe().isEmpty())
                .build();
    }
}
