package io.smelter.source.web;

import io.smelter.error.Failure;
import java.io.IOException;
import java.io.OutputStream;
import java.net.ConnectException;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicLong;
import javax.net.ssl.SSLHandshakeException;

/** One exchange, whose body goes into a file. The client's own time-out ends with the headers, so this watches it. */
final class Download {
    private static final long MILLIS_BETWEEN_LOOKS = 50;

    /** No whole answer came, though one may if it is asked for again. The message completes a sentence about it. */
    static final class Lost extends Exception {
        Lost(String why) {
            super(why);
        }
    }

    private final Duration timeout;
    private final long mostBytes;
    private final Runnable requireNotCancelled;
    private final AtomicLong received = new AtomicLong();
    private volatile long lastHeard;

    /** The limit of bytes is for all exchanges together. */
    Download(Duration timeout, long mostBytes, Runnable requireNotCancelled) {
        this.timeout = timeout;
        this.mostBytes = mostBytes;
        this.requireNotCancelled = requireNotCancelled;
    }

    HttpResponse<Void> into(Path file, HttpRequest request) throws Lost {
        try (OutputStream out = Files.newOutputStream(file)) {
            lastHeard = System.nanoTime();
            CompletableFuture<HttpResponse<Void>> exchange = Http.CLIENT.sendAsync(
                    request,
                    HttpResponse.BodyHandlers.ofByteArrayConsumer(
                            chunk -> chunk.ifPresent(bytes -> write(out, bytes))));
            try {
                return await(exchange);
            } finally {
                exchange.cancel(true);
            }
        } catch (IOException e) {
            throw unwritable(e);
        }
    }

    private void write(OutputStream out, byte[] bytes) {
        if (received.addAndGet(bytes.length) > mostBytes) {
            throw new Failure("The URL gave more than " + (mostBytes >> 30)
                    + " GiB, which is the limit for one load. Load it in parts, with a cursor or a param.");
        }
        try {
            out.write(bytes);
        } catch (IOException e) {
            throw unwritable(e);
        }
        lastHeard = System.nanoTime();
    }

    private HttpResponse<Void> await(CompletableFuture<HttpResponse<Void>> exchange) throws Lost {
        while (true) {
            requireNotCancelled.run();
            try {
                return exchange.get(MILLIS_BETWEEN_LOOKS, TimeUnit.MILLISECONDS);
            } catch (TimeoutException e) {
                if (System.nanoTime() - lastHeard > timeout.toNanos()) {
                    throw new Lost("was silent for more than " + timeout.toSeconds() + "s, the source's 'timeout'");
                }
            } catch (ExecutionException e) {
                throw lost(e);
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
                throw new Failure("The load was stopped.", e);
            }
        }
    }

    /** The client's messages can quote the URL or the answer, so none is passed on. */
    private static Lost lost(ExecutionException error) {
        for (Throwable cause = error; cause != null; cause = cause.getCause()) {
            if (cause instanceof Failure failure) {
                throw failure;
            } else if (cause instanceof SSLHandshakeException) {
                return new Lost("could not agree on TLS; its certificate may not be trusted");
            } else if (cause instanceof ConnectException) {
                return new Lost("could not be reached");
            }
        }
        return new Lost("broke off before its answer was complete");
    }

    private static Failure unwritable(IOException e) {
        return new Failure("The answer cannot be written to a temporary file: " + e + ".", e);
    }
}
