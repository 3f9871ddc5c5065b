package io.smelter.api.security;

import static io.smelter.error.Message.safe;

import io.netty.util.NetUtil;
import io.smallrye.config.ConfigMapping;
import io.smallrye.config.WithConverter;
import io.smallrye.config.WithDefault;
import io.smelter.app.Configuration;
import io.smelter.error.ErrorCode;
import io.smelter.error.Failure;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.UnknownHostException;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.eclipse.microprofile.config.spi.Converter;
import org.jspecify.annotations.Nullable;

/** Where the service listens, and which tokens it accepts. */
public record ListenerConfig(InetAddress address, int port, Tokens tokens) {
    private static final int HIGHEST_PORT = 65_535;

    /** The variables that only the service reads. Kubernetes may set {@code SMELTER_PORT} in a pod that runs a command. */
    @ConfigMapping(prefix = "smelter")
    public interface Variables {
        Optional<String> host();

        @WithDefault("8080")
        @WithConverter(Port.class)
        int port();

        Optional<String> tokens();
    }

    public static final class Port implements Converter<Integer> {
        @Override
        public Integer convert(String value) {
            if (!value.strip().matches("\\d{1,5}")) {
                throw new IllegalArgumentException("must be a number, not '" + value + "'."
                        + (value.startsWith("tcp://")
                                ? " Kubernetes sets it for a Service named smelter, unless the pod has enableServiceLinks: false."
                                : ""));
            }
            return Integer.valueOf(value.strip());
        }
    }

    /**
     * Takes the host and the port from their flags, or else from their variables.
     *
     * @throws Failure if a setting is malformed, or other machines can reach the address and there are no tokens
     */
    public static ListenerConfig of(@Nullable String host, @Nullable Integer port, Map<String, String> environment) {
        Map<String, String> used = new HashMap<>(environment);
        if (port != null) {
            used.remove("SMELTER_PORT");
        }
        Variables variables = Configuration.read(Variables.class, used);
        ListenerConfig listener = new ListenerConfig(
                Optional.ofNullable(host)
                        .or(variables::host)
                        .map(name -> resolve(name.strip()))
                        .orElseGet(InetAddress::getLoopbackAddress),
                Objects.requireNonNullElse(port, variables.port()),
                Tokens.parse(variables.tokens().orElse(null)));
        if (!listener.address.isLoopbackAddress() && listener.isLocalOnly()) {
            throw new Failure(
                    ErrorCode.INVALID_SETTING,
                    "On {} other machines could read and change the warehouse. Set SMELTER_TOKENS=name:role:secret"
                            + " first; docs/access.md says how.",
                    safe(listener.host()));
        }
        return listener;
    }

    private static InetAddress resolve(String host) {
        try {
            return InetAddress.getByName(host);
        } catch (UnknownHostException e) {
            throw new Failure(
                    ErrorCode.INVALID_SETTING.with(
                            "The host '{}' is not an address of this machine. Give one without a port, such as"
                                    + " 127.0.0.1, or 0.0.0.0 for all.",
                            safe(host)),
                    e);
        }
    }

    /** Binds the port once, so that one that is taken is refused before the service starts on queued work. */
    public void requireFreePort() {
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

    /** Gives the address as it is written in a URL. */
    public String host() {
        String text = NetUtil.toAddressString(address);
        return text.contains(":") ? "[" + text + "]" : text;
    }

    /** Says whether callers cannot authenticate, so that the service trusts every user of its machine and nobody else. */
    boolean isLocalOnly() {
        return tokens.isEmpty();
    }
}
