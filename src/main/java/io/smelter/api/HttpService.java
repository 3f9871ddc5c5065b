package io.smelter.api;

import io.quarkus.runtime.Quarkus;
import io.quarkus.runtime.QuarkusApplication;
import io.quarkus.runtime.annotations.QuarkusMain;
import io.quarkus.vertx.http.HttpServer;
import io.smelter.api.security.ListenerConfig;
import io.smelter.error.ErrorCode;
import io.smelter.error.Failure;
import io.smelter.project.ProjectException;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The Quarkus application. {@code smelter serve} starts it, and so does {@code quarkus:dev}, by its name. */
@QuarkusMain(name = "service")
public final class HttpService implements QuarkusApplication {
    private static final Logger LOG = LoggerFactory.getLogger(HttpService.class);

    private final HttpServer server;
    private final ListenerConfig listener;

    HttpService(HttpServer server, ListenerConfig listener) {
        this.server = server;
        this.listener = listener;
    }

    /** Boots Quarkus, and returns when the process has been told to stop and Smelter is closed. */
    public static void serve(ListenerConfig listener) {
        listener.requireFreePort();
        for (String prefix : List.of("smelter.", "quarkus.http.")) {
            System.setProperty(prefix + "host", listener.address().getHostAddress());
            System.setProperty(prefix + "port", String.valueOf(listener.port()));
        }
        // RequestFilter validates the URL instead, and says what is wrong.
        System.setProperty("vertx.disableURIValidation", "true");
        AtomicReference<@Nullable Throwable> failure = new AtomicReference<>();
        Quarkus.run(HttpService.class, (code, cause) -> failure.set(cause));
        // Quarkus wraps what a bean threw, and the command line reports these two in their own words.
        for (Throwable cause = failure.get(); cause != null; cause = cause.getCause()) {
            if (cause instanceof Failure || cause instanceof ProjectException) {
                throw (RuntimeException) cause;
            } else if (cause.getCause() == null) {
                throw new Failure(ErrorCode.INTERNAL_ERROR.with("The service did not start: {}", cause), failure.get());
            }
        }
    }

    @Override
    public int run(String... args) {
        LOG.info(
                "Listening on http://{}:{}",
                listener.host(),
                listener.port() == 0 ? server.getPort() : listener.port());
        Quarkus.waitForExit();
        return 0;
    }
}
