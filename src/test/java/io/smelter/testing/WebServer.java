package io.smelter.testing;

import com.sun.net.httpserver.Headers;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import com.sun.net.httpserver.HttpsConfigurator;
import com.sun.net.httpserver.HttpsServer;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Function;
import java.util.stream.Stream;
import javax.net.ssl.SSLContext;
import org.jspecify.annotations.Nullable;

/** A server on a free loopback port, which answers as a test tells it and remembers what it was asked. */
public final class WebServer implements AutoCloseable {

    public record Request(String method, URI uri, Headers headers, String body) {
        public String query(String name) {
            return Stream.ofNullable(uri.getQuery())
                    .flatMap(query -> Arrays.stream(query.split("&", -1)))
                    .filter(pair -> pair.startsWith(name + "="))
                    .map(pair -> pair.substring(name.length() + 1))
                    .findFirst()
                    .orElse("");
        }
    }

    public enum Ending {
        WHOLE,
        BROKEN,
        STALLED
    }

    public record Answer(int status, Map<String, String> headers, String body, Ending ending) {
        public static Answer status(int status) {
            return new Answer(status, Map.of(), "", Ending.WHOLE);
        }

        public static Answer of(String type, String body) {
            return new Answer(200, Map.of("Content-Type", type), body, Ending.WHOLE);
        }

        public static Answer csv(String body) {
            return of("text/csv", body);
        }

        /** Single quotes stand for double ones. */
        public static Answer json(String body) {
            return of("application/json", body.replace('\'', '"'));
        }

        public Answer with(String header, String value) {
            Map<String, String> more = new HashMap<>(headers);
            more.put(header, value);
            return new Answer(status, more, body, ending);
        }

        public Answer next(String link) {
            return with("Link", "</first>; rel=\"first\", <" + link + ">; rel=\"next\"");
        }

        public Answer ending(Ending other) {
            return new Answer(status, headers, body, other);
        }
    }

    private final HttpServer server;
    private final List<Request> requests = new CopyOnWriteArrayList<>();
    private volatile Function<Request, Answer> answers = request -> Answer.status(404);

    public WebServer() {
        this(null);
    }

    /** With a context, it speaks HTTPS. */
    public WebServer(@Nullable SSLContext tls) {
        InetSocketAddress address = new InetSocketAddress(InetAddress.getLoopbackAddress(), 0);
        try {
            server = tls == null ? HttpServer.create(address, 0) : HttpsServer.create(address, 0);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        if (server instanceof HttpsServer secure) {
            secure.setHttpsConfigurator(new HttpsConfigurator(tls));
        }
        server.createContext("/", this::answer);
        server.start();
    }

    /** Also forgets the requests so far. */
    public void answers(Function<Request, Answer> handler) {
        requests.clear();
        answers = handler;
    }

    /** One for each request; the last is repeated. */
    public void answersInTurn(Answer... turns) {
        answers(request -> turns[Math.min(requests.size(), turns.length) - 1]);
    }

    public String url(String path) {
        return (server instanceof HttpsServer ? "https" : "http") + "://127.0.0.1:"
                + server.getAddress().getPort() + path;
    }

    public List<Request> requests() {
        return requests;
    }

    public List<String> asked() {
        return requests.stream().map(request -> request.uri().toString()).toList();
    }

    private void answer(HttpExchange exchange) throws IOException {
        Request request = new Request(
                exchange.getRequestMethod(),
                exchange.getRequestURI(),
                exchange.getRequestHeaders(),
                new String(exchange.getRequestBody().readAllBytes(), StandardCharsets.UTF_8));
        requests.add(request);
        Answer answer = answers.apply(request);
        answer.headers().forEach(exchange.getResponseHeaders()::add);
        byte[] body = answer.body().getBytes(StandardCharsets.UTF_8);
        int promised = answer.ending() == Ending.WHOLE ? body.length : body.length + 1;
        exchange.sendResponseHeaders(answer.status(), promised == 0 ? -1 : promised);
        exchange.getResponseBody().write(body);
        exchange.getResponseBody().flush();
        if (answer.ending() == Ending.BROKEN) {
            throw new IOException("The server drops the connection of a handler that throws");
        } else if (answer.ending() == Ending.WHOLE) {
            exchange.close();
        }
    }

    @Override
    public void close() {
        server.stop(0);
    }
}
