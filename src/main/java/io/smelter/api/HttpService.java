package io.smelter.api;

import static java.util.Objects.requireNonNull;

import io.quarkus.runtime.Quarkus;
import io.quarkus.runtime.QuarkusApplication;
import io.quarkus.vertx.http.HttpServer;
import io.smelter.api.security.ListenerConfig;
import io.smelter.app.Smelter;
import io.smelter.error.ErrorCode;
import io.smelter.error.Failure;
import io.smelter.metrics.Metrics;
import jakarta.enterprise.inject.Produces;
import jakarta.inject.Singleton;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Boots Quarkus around a Smelter that is already open, so that a bad project or warehouse never gets this far. */
@Singleton
public final class HttpService implements QuarkusApplication {
    private static final Logger LOG = LoggerFactory.getLogger(HttpService.class);

    private record Served(Smelter smelter, ListenerConfig listenerConfig, Metrics metrics) {}

    /** Quarkus makes its own beans, and takes no object from its caller. */
    private static final AtomicReference<Served> SERVED = new AtomicReference<>();

    private final HttpServer server;

    HttpService(HttpServer server) {
        this.server = server;
    }

    /** Returns when the process has been told to stop and the last request is answered. */
    public static void serve(Smelter smelter, ListenerConfig listenerConfig) {
        SERVED.set(new Served(smelter, listenerConfig, new Metrics(smelter)));
        System.setProperty("quarkus.http.host", listenerConfig.address().getHostAddress());
        System.setProperty("quarkus.http.port", String.valueOf(listenerConfig.port()));
        // Doorkeeper does it instead, and says what is wrong.
        System.setProperty("vertx.disableURIValidation", "true");
        AtomicReference<@Nullable Throwable> failure = new AtomicReference<>();
        Quarkus.run(HttpService.class, (code, cause) -> failure.set(cause));
        if (failure.get() != null) {
            throw new Failure(
                    ErrorCode.INTERNAL_ERROR.with("The service did not start: {}", failure.get()), failure.get());
        }
    }

    @Produces
    @Singleton
    static Smelter smelter() {
        return requireNonNull(SERVED.get()).smelter();
    }

    @Produces
    @Singleton
    static ListenerConfig listenerConfig() {
        return requireNonNull(SERVED.get()).listenerConfig();
    }

    @Produces
    @Singleton
    static Metrics metrics() {
        return requireNonNull(SERVED.get()).metrics();
    }

    @Override
    public int run(String... args) {
        LOG.info("Listening on http://{}:{}", listenerConfig().host(), server.getPort());
        Quarkus.waitForExit();
        return 0;
    }
}
