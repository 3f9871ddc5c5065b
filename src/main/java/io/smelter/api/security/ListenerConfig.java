package io.smelter.api.security;

import io.netty.util.NetUtil;
import io.smelter.error.Failure;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.UnknownHostException;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Where the service listens, and whom it lets in. */
public final class ListenerConfig {
    private static final int DEFAULT_PORT = 8080;
    private static final int HIGHEST_PORT = 65_535;

    private final InetAddress address;
    private final int port;
    private final Tokens tokens;

    private ListenerConfig(InetAddress address, int port, Tokens tokens) {
        this.address = address;
        this.port = port;
        this.tokens = tokens;
    }

    /**
     * Takes the host and the port from their flags, or else from their variables, and tries them.
     *
     * @throws Failure if a setting is malformed, the address cannot be listened on, or it is open to other machines and
     *     there are no tokens
     */
    public static ListenerConfig of(@Nullable String host, @Nullable Integer port, Map<String, String> environment) {
        ListenerConfig listenerConfig = new ListenerConfig(
                Optional.ofNullable(host)
                        .or(() -> variable(environment, "SMELTER_HOST"))
                        .map(ListenerConfig::address)
                        .orElseGet(InetAddress::getLoopbackAddress),
                Optional.ofNullable(port)
                        .or(() -> variable(environment, "SMELTER_PORT").map(ListenerConfig::port))
                        .orElse(DEFAULT_PORT),
                Tokens.parse(environment.get(Tokens.VARIABLE)));
        if (!listenerConfig.address.isLoopbackAddress() && !listenerConfig.tokens.areSet()) {
            throw new Failure(
                    "On " + listenerConfig.host() + " other machines could read and change the warehouse. Set "
                            + Tokens.VARIABLE + "=name:role:secret first; docs/access.md says how.");
        }
        listenerConfig.requireFree();
        return listenerConfig;
    }

    private static Optional<String> variable(Map<String, String> environment, String name) {
        return Optional.ofNullable(environment.get(name)).map(String::strip).filter(value -> !value.isEmpty());
    }

    private static InetAddress address(String host) {
        try {
            return InetAddress.getByName(host);
        } catch (UnknownHostException e) {
            throw new Failure(
                    "The host '" + host + "' is no address of this machine. Give one without a port, such as"
                            + " 127.0.0.1, or 0.0.0.0 for all.",
                    e);
        }
    }

    private static int port(String text) {
        if (!text.matches("\\d{1,5}")) {
            throw new Failure("SMELTER_PORT must be a number, not '" + text + "'."
                    + (text.startsWith("tcp://")
                            ? " Kubernetes sets it for a Service named smelter, unless the pod has"
                                    + " enableServiceLinks: false."
                            : ""));
        }
        return Integer.parseInt(text);
    }

    private void requireFree() {
        if (port < 0 || port > HIGHEST_PORT) {
            throw new Failure("A port is a number from 0 to " + HIGHEST_PORT + ", not " + port + ".");
        }
        try (ServerSocket socket = new ServerSocket()) {
            socket.bind(new InetSocketAddress(address, port));
        } catch (IOException e) {
            throw new Failure(
                    "Cannot listen on port " + port + " of " + host() + " (" + e.getMessage()
                            + "). Choose another with --port or --host.",
                    e);
        }
    }

    public InetAddress address() {
        return address;
    }

    /** As a URL has it. */
    public String host() {
        String text = NetUtil.toAddressString(address);
        return text.contains(":") ? "[" + text + "]" : text;
    }

    public int port() {
        return port;
    }

    Tokens tokens() {
        return tokens;
    }
}
