package io.smelter.testing;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;

/** A way to the test's SQL Server that can be cut and mended, so that an outage needs no restart of the server. */
public final class Relay implements AutoCloseable {
    private static final Pattern SERVER = Pattern.compile("//([^:;]+)(?::(\\d+))?");

    private final ServerSocket listener = new ServerSocket(0, 0, InetAddress.getLoopbackAddress());
    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final List<Socket> sockets = new ArrayList<>();
    private final String url;
    private boolean isCut;

    public Relay(String warehouse) throws IOException {
        MatchResult server = SERVER.matcher(warehouse).results().findFirst().orElseThrow();
        int port = Integer.parseInt(Objects.requireNonNullElse(server.group(2), "1433"));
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

    public synchronized void mend() {
        isCut = false;
    }

    private synchronized void connect(Socket client, String host, int port) throws IOException {
        if (isCut) {
            client.close();
            return;
        }
        Socket server = new Socket(InetAddress.getAllByName(host)[0], port);
        sockets.addAll(List.of(client, server));
        inBackground(() -> copy(client, server));
        inBackground(() -> copy(server, client));
    }

    private static void copy(Socket from, Socket to) throws IOException {
        try (from;
                to) {
            from.getInputStream().transferTo(to.getOutputStream());
        }
    }

    private interface Work {
        void run() throws IOException;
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
        threads.shutdown();
    }
}
