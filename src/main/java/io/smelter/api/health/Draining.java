package io.smelter.api.health;

import io.quarkus.runtime.ShutdownDelayInitiatedEvent;
import io.smelter.app.Smelter;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Singleton;
import org.eclipse.microprofile.health.HealthCheck;
import org.eclipse.microprofile.health.HealthCheckResponse;
import org.eclipse.microprofile.health.Readiness;

/** Keeps the service answering while its loads finish, so that waiting callers get their results. */
@Readiness
@Singleton
final class Draining implements HealthCheck {
    private final Smelter smelter;

    Draining(Smelter smelter) {
        this.smelter = smelter;
    }

    /** Drains before Quarkus's ShutdownEvent, by which time the HTTP server has closed its connections. */
    void drain(@Observes ShutdownDelayInitiatedEvent stop) {
        smelter.drain();
    }

    @Override
    public HealthCheckResponse call() {
        return HealthCheckResponse.named("taking work")
                .status(!smelter.isStopping())
                .build();
    }
}
