package io.smelter.api.security;

import static io.smelter.error.Message.safe;

import io.netty.util.NetUtil;
import io.smelter.error.ErrorCode;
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
                    ErrorCode.INVALID_SETTING,
                    "On {} other machines could read and change the warehouse. Set SMELTER_TOKENS=name:role:secret first; docs/access.md says how.",
                    safe(listenerConfig.host()));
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
                    ErrorCode.INVALID_SETTING.with(
                            "The host '{}' is not an address of this machine. Give one without a port, such as 127.0.0.1, or 0.0.0.0 for all.",
                            safe(host)),
                    e);
        }
    }

    private static int port(String text) {
        if (!text.matches("\\d{1,5}")) {
            throw new Failure(
                    ErrorCode.INVALID_SETTING,
                    "SMELTER_PORT must be a number, not '{}'.{}",
                    safe(text),
                    safe(
                            text.startsWith("tcp://")
                                    ? " Kubernetes sets it for a Service named smelter, unless the pod has enableServiceLinks: false."
                                    : ""));
        }
        return Integer.parseInt(text);
    }

    private void requireFree() {
        if (port < 0 || port > HIGHEST_PORT) {
            throw new Failure(
                    ErrorCode.INVALID_SETTING, "A port is a number from 0 to {}, not {}.", HIGHEST_PORT, port);
        }
        try (ServerSocket socket = new ServerSocket()) {
            socket.bind(new InetSocketAddress(address, port));
        } catch (IOException e) {
            throw new Failure(
                    ErrorCode.INVALID_SETTING.with(
                            "Cannot listen on port {} of {} ({}). Choose another with --port or --host.",
                            port,
                            safe(host()),
                            e.getMessage()),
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
