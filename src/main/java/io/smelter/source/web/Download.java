package io.smelter.source.web;

import io.smelter.error.ErrorCode;
import io.smelter.error.Failure;
import io.smelter.error.Message;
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

/**
 * Sends requests and writes each answer's body to a file. It enforces the source's timeout itself, because the HTTP
 * client's timeout covers only the headers.
 */
final class Download {
    private static final long POLL_MILLIS = 50;

    /** Says that no complete answer came, though a retry may get one. The reason continues "The server …". */
    static final class NoAnswer extends Exception {
        private final transient Message reason;

        NoAnswer(Message reason) {
            this.reason = reason;
        }

        Message reason() {
            return reason;
        }
    }

    private final Duration timeout;
    private final long maxBytes;
    private final Runnable requireNotCancelled;
    private final AtomicLong received = new AtomicLong();
    private volatile long lastReceivedNanos;

    /** The limit {@code maxBytes} is for all answers together. */
    Download(Duration timeout, long maxBytes, Runnable requireNotCancelled) {
        this.timeout = timeout;
        this.maxBytes = maxBytes;
        this.requireNotCancelled = requireNotCancelled;
    }

    HttpResponse<Void> into(Path file, HttpRequest request) throws NoAnswer {
        try (OutputStream out = Files.newOutputStream(file)) {
            lastReceivedNanos = System.nanoTime();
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
        if (received.addAndGet(bytes.length) > maxBytes) {
            throw new Failure(
                    ErrorCode.TOO_LARGE,
                    "The URL gave more than {} GiB, which is the limit for one load. Load it in parts, with a cursor or a param.",
                    maxBytes >> 30);
        }
        try {
            out.write(bytes);
        } catch (IOException e) {
            throw unwritable(e);
        }
        lastReceivedNanos = System.nanoTime();
    }

    private HttpResponse<Void> await(CompletableFuture<HttpResponse<Void>> exchange) throws NoAnswer {
        while (true) {
            requireNotCancelled.run();
            try {
                return exchange.get(POLL_MILLIS, TimeUnit.MILLISECONDS);
            } catch (TimeoutException e) {
                if (System.nanoTime() - lastReceivedNanos > timeout.toNanos()) {
                    throw new NoAnswer(
                            Message.of("was silent for more than {}s, the source's 'timeout'", timeout.toSeconds()));
                }
            } catch (ExecutionException e) {
                throw noAnswer(e);
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
                throw new Failure(ErrorCode.INTERRUPTED.with("The load was stopped."), e);
            }
        }
    }

    /** Describes the error in Smelter's words, because the client's own can quote the URL or the answer. */
    private static NoAnswer noAnswer(ExecutionException error) {
        for (Throwable cause = error; cause != null; cause = cause.getCause()) {
            if (cause instanceof Failure failure) {
                throw failure;
            } else if (cause instanceof SSLHandshakeException) {
                return new NoAnswer(Message.of("could not agree on TLS; its certificate may not be trusted"));
            } else if (cause instanceof ConnectException) {
                return new NoAnswer(Message.of("could not be reached"));
            }
        }
        return new NoAnswer(Message.of("broke off before its answer was complete"));
    }

    private static Failure unwritable(IOException e) {
        ErrorCode code = Failure.saysDiskFull(e.getMessage()) ? ErrorCode.DISK_FULL : ErrorCode.FILE_UNREADABLE;
        return new Failure(code.with("The answer cannot be written to a temporary file: {}.", e), e);
    }
}
