package io.smelter.api;

import static java.util.Objects.requireNonNull;

import io.quarkus.runtime.Quarkus;
import io.quarkus.runtime.QuarkusApplication;
import io.quarkus.vertx.http.HttpServer;
import io.smelter.app.Smelter;
import io.smelter.warehouse.Failure;
import jakarta.enterprise.inject.Produces;
import jakarta.inject.Singleton;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Boots Quarkus around a Smelter that is already open, so that a bad project or warehouse never gets this far. */
@Singleton
public final class HttpService implements QuarkusApplication {
    private static final Logger LOG = LoggerFactory.getLogger(HttpService.class);
    private static final String LOOPBACK = InetAddress.getLoopbackAddress().getHostAddress();
    private static final int HIGHEST_PORT = 65_535;

    /** Quarkus makes its own beans, and takes no object from its caller. */
    private static final AtomicReference<Smelter> SERVED = new AtomicReference<>();

    private final HttpServer server;

    HttpService(HttpServer server) {
        this.server = server;
    }

    /**
     * Tries the port.
     *
     * @throws Failure if it cannot be listened on
     */
    public static void requireFree(int port) {
        if (port < 0 || port > HIGHEST_PORT) {
            throw new Failure("A port is a number from 0 to " + HIGHEST_PORT + ", not " + port + ".");
        }
        try (ServerSocket socket = new ServerSocket()) {
            socket.bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), port));
        } catch (IOException e) {
            throw new Failure(
                    "Cannot listen on port " + port + " (" + e.getMessage() + "). Choose another with --port.", e);
        }
    }

    /** Returns when the process has been told to stop and the last request is answered. */
    public static void serve(Smelter smelter, int port) {
        SERVED.set(smelter);
        System.setProperty("quarkus.http.host", LOOPBACK);
        System.setProperty("quarkus.http.port", String.valueOf(port));
        // Doorkeeper does it instead, and says what is wrong.
        System.setProperty("vertx.disableURIValidation", "true");
        AtomicReference<@Nullable Throwable> failure = new AtomicReference<>();
        Quarkus.run(HttpService.class, (code, cause) -> failure.set(cause));
        if (failure.get() != null) {
            throw new Failure("The service did not start: " + failure.get(), failure.get());
        }
    }

    @Produces
    @Singleton
    static Smelter smelter() {
        return requireNonNull(SERVED.get());
    }

    @Override
    public int run(String... args) {
        LOG.info("Listening on http://{}:{}", LOOPBACK, server.getPort());
        Quarkus.waitForExit();
        return 0;
    }
}
