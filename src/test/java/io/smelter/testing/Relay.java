package io.smelter.testing;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;

/**
 * A way to a test's server that can be cut and mended, so that an outage needs no restart of the server. Where the
 * connections are not encrypted, it can also act once when one of them has sent some texts, in their order.
 */
public final class Relay implements AutoCloseable {
    private static final int BUFFER_BYTES = 32_768;
    private static final Pattern SERVER = Pattern.compile("//([^:;/]+)(?::(\\d+))?");

    private final ServerSocket listener = new ServerSocket(0, 0, InetAddress.getLoopbackAddress());
    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final List<Socket> sockets = new ArrayList<>();
    private final List<Tripwire> tripwires = new CopyOnWriteArrayList<>();
    private final String url;
    private final AtomicLong answerBytesLeft = new AtomicLong(Long.MAX_VALUE);
    private boolean isCut;
    private boolean isHung;

    public Relay(String warehouse) throws IOException {
        MatchResult server = SERVER.matcher(warehouse).results().findFirst().orElseThrow();
        int port = Integer.parseInt(
                Objects.requireNonNullElse(server.group(2), warehouse.startsWith("jdbc:sqlserver") ? "1433" : "5432"));
        url = SERVER.matcher(warehouse).replaceFirst("//127.0.0.1:" + listener.getLocalPort());
        inBackground(() -> {
            while (!listener.isClosed()) {
                connect(listener.accept(), server.group(1), port);
            }
        });
    }

    /** The same warehouse, through the relay. */
    public String url() {
        return url;
    }

    public synchronized void cut() throws IOException {
        isCut = true;
        for (Socket socket : sockets) {
            socket.close();
        }
        sockets.clear();
    }

    /** Drops each connection that has more to answer once the server has sent this many bytes. */
    public void dropAfter(long bytes) {
        answerBytesLeft.set(bytes);
    }

    public synchronized void mend() {
        answerBytesLeft.set(Long.MAX_VALUE);
        isCut = false;
        isHung = false;
        notifyAll();
    }

    public CompletableFuture<Void> whenSent(String... texts) {
        return trip(texts, link -> {});
    }

    /** The server gets the request and does it, and the connection breaks in place of the answer. */
    public CompletableFuture<Void> loseAnswerTo(String... texts) {
        return trip(texts, link -> link.losesAnswer = true);
    }

    /** Cuts the other connections, and holds this one's request back until the relay is mended. */
    public CompletableFuture<Void> stallAt(String... texts) {
        return trip(texts, link -> {
            synchronized (this) {
                sockets.removeAll(List.of(link.client, link.server));
                cut();
                sockets.addAll(List.of(link.client, link.server));
                link.isStalled = true;
            }
        });
    }

    /** Leaves all connections open, and takes new ones, but passes no more requests on until the relay is mended. */
    public CompletableFuture<Void> hangAt(String... texts) {
        return trip(texts, link -> {
            synchronized (this) {
                isHung = true;
            }
        });
    }

    private CompletableFuture<Void> trip(String[] texts, Action action) {
        Tripwire tripwire = new Tripwire(List.of(texts), action, new CompletableFuture<>());
        tripwires.add(tripwire);
        return tripwire.tripped().copy().orTimeout(2, TimeUnit.MINUTES);
    }

    private synchronized void awaitMending(boolean isStalled) throws InterruptedException {
        while (isHung || (isCut && isStalled)) {
            wait();
        }
    }

    private synchronized void connect(Socket client, String host, int port) throws IOException {
        if (isCut) {
            client.close();
            return;
        }
        Socket server = new Socket(InetAddress.getAllByName(host)[0], port);
        sockets.addAll(List.of(client, server));
        Link link = new Link(client, server);
        inBackground(link::passRequests);
        inBackground(link::passAnswers);
    }

    private record Tripwire(List<String> texts, Action action, CompletableFuture<Void> tripped) {}

    private interface Action {
        void on(Link link) throws IOException;
    }

    /** One connection. */
    private final class Link {
        private final Socket client;
        private final Socket server;
        private final Map<Tripwire, Integer> textsSeen = new HashMap<>();
        private volatile boolean losesAnswer;
        private boolean isStalled;

        Link(Socket client, Socket server) {
            this.client = client;
            this.server = server;
        }

        void passRequests() throws IOException, InterruptedException {
            try (client;
                    server) {
                byte[] bytes = new byte[BUFFER_BYTES];
                for (int length; (length = client.getInputStream().read(bytes)) > 0; ) {
                    // SQL travels as UTF-16.
                    notice(new String(bytes, 0, length, StandardCharsets.ISO_8859_1).replace("\0", ""));
                    awaitMending(isStalled);
                    server.getOutputStream().write(bytes, 0, length);
                }
            }
        }

        private void notice(String request) throws IOException {
            for (Tripwire tripwire : List.copyOf(tripwires)) {
                if (request.contains(tripwire.texts().get(textsSeen.getOrDefault(tripwire, 0)))
                        && textsSeen.merge(tripwire, 1, Integer::sum)
                                == tripwire.texts().size()
                        && tripwires.remove(tripwire)) {
                    tripwire.action().on(this);
                    tripwire.tripped().complete(null);
                }
            }
        }

        void passAnswers() throws IOException {
            try (client;
                    server) {
                byte[] bytes = new byte[BUFFER_BYTES];
                for (int length;
                        (length = server.getInputStream().read(bytes)) > 0
                                && !losesAnswer
                                && answerBytesLeft.addAndGet(-length) >= 0; ) {
                    client.getOutputStream().write(bytes, 0, length);
                }
            }
        }
    }

    private interface Work {
        void run() throws IOException, InterruptedException;
    }

    @SuppressWarnings("FutureReturnValueIgnored") // Each task ends with the error of a socket that was closed.
    private void inBackground(Work work) {
        threads.submit(() -> {
            work.run();
            return null;
        });
    }

    @Override
    public void close() throws IOException {
        listener.close();
        cut();
        threads.shutdownNow();
    }
}
