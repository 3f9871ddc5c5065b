package io.smelter.api;

import io.quarkus.runtime.Startup;
import io.smelter.api.security.ListenerConfig;
import io.smelter.app.Options;
import io.smelter.app.Smelter;
import io.smelter.metrics.Metrics;
import jakarta.enterprise.inject.Disposes;
import jakarta.enterprise.inject.Produces;
import jakarta.inject.Singleton;

/**
 * Makes the service's beans from the environment. The system properties {@code smelter.project}, {@code .data},
 * {@code .warehouse}, {@code .host} and {@code .port} stand for the flags of {@code serve}.
 */
final class Beans {
    @Produces
    @Singleton
    Options options() {
        return Options.of(
                System.getProperty("smelter.project"),
                System.getProperty("smelter.data"),
                System.getProperty("smelter.warehouse"),
                System.getenv());
    }

    @Produces
    @Singleton
    ListenerConfig listenerConfig() {
        return ListenerConfig.of(
                System.getProperty("smelter.host"), Integer.getInteger("smelter.port"), System.getenv());
    }

    @Produces
    @Singleton
    Smelter smelter(Options options) {
        return Smelter.forService(options);
    }

    void close(@Disposes Smelter smelter) {
        smelter.close();
    }

    /** Starts the meters, and with them Smelter, before the port opens. A bad project or warehouse then stops the start. */
    @Produces
    @Singleton
    @Startup
    Metrics metrics(Smelter smelter) {
        return new Metrics(smelter);
    }
}
