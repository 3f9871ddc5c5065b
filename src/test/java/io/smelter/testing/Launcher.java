package io.smelter.testing;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.smelter.app.Options;
import io.smelter.warehouse.Address;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The packaged application as a subprocess, started through {@code ./smelter} as users start it. */
public final class Launcher implements AutoCloseable {
    public static final Path SCRIPT = Path.of("smelter").toAbsolutePath();
    /** Enough for a build, should the launcher find the application stale. */
    private static final Duration PATIENCE = Duration.ofMinutes(3);

    public record Result(int exit, String out, String err) {}

    private final Process process;
    private final Path out;
    private final Path err;

    private Launcher(ProcessBuilder command) throws IOException {
        out = Files.createTempFile("smelter", ".out");
        err = Files.createTempFile("smelter", ".err");
        process =
                command.redirectOutput(out.toFile()).redirectError(err.toFile()).start();
    }

    /** A command on the sandbox's folders, warehouse and variables. The caller may adjust it further. */
    public static ProcessBuilder command(Sandbox sandbox, String... arguments) {
        ProcessBuilder command =
                new ProcessBuilder(new ArrayList<>(Stream.concat(Stream.of(SCRIPT.toString()), Stream.of(arguments))
                        .toList()));
        Options options = sandbox.options();
        Map<String, String> variables = command.environment();
        variables.keySet().removeIf(name -> name.startsWith("SMELTER_"));
        variables.put("SMELTER_PROJECT", options.project().toString());
        variables.put("SMELTER_DATA", options.data().toString());
        variables.put(
                "SMELTER_WAREHOUSE",
                options.warehouse() instanceof Address.Server server
                        ? server.url()
                        : options.warehouse().toString());
        variables.putAll(options.environment());
        return command;
    }

    public static Launcher start(ProcessBuilder command) {
        try {
            return new Launcher(command);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public static Result run(ProcessBuilder command) {
        try (Launcher launcher = start(command)) {
            return launcher.finish();
        }
    }

    public static Result run(Sandbox sandbox, String... arguments) {
        return run(command(sandbox, arguments));
    }

    /** Waits for the process to end. No command may show a stack trace, whatever it was given. */
    public Result finish() {
        process.onExit().orTimeout(PATIENCE.toSeconds(), TimeUnit.SECONDS).join();
        Result result = new Result(process.exitValue(), read(out), read(err));
        assertThat(result.out() + result.err()).doesNotContainPattern("\\sat [\\w.$/]+\\(");
        return result;
    }

    /** Sends SIGTERM, and waits. */
    public Result stop() {
        process.destroy();
        return finish();
    }

    public long pid() {
        return process.pid();
    }

    public String log() {
        return read(err);
    }

    public MatchResult awaitLog(String regex) {
        Supplier<Optional<MatchResult>> found =
                () -> Pattern.compile(regex).matcher(log()).results().findFirst();
        await().atMost(PATIENCE).until(() -> !process.isAlive() || found.get().isPresent());
        return found.get().orElseThrow(() -> new AssertionError("It ended without logging " + regex + ":\n" + log()));
    }

    private static String read(Path file) {
        try {
            return new String(Files.readAllBytes(file), StandardCharsets.UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public void close() {
        process.destroyForcibly().onExit().join();
        try {
            Files.deleteIfExists(out);
            Files.deleteIfExists(err);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
