package io.smelter.cli;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.smelter.project.Secrets;
import java.io.BufferedWriter;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStreamWriter;
import java.io.PrintStream;
import java.io.UncheckedIOException;
import java.io.Writer;
import java.nio.charset.StandardCharsets;
import java.util.HexFormat;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Writes to standard output and error, always in UTF-8, and escapes control characters in the text. */
final class Terminal {
    private static final Pattern CONTROL = Pattern.compile("[\\p{Cc}\\u202a-\\u202e\\u2066-\\u2069]");

    private static final String WIPE_BELOW = "\033[J";
    private static final String WRAP_OFF = "\033[?7l";
    private static final String WRAP_ON = "\033[?7h";
    private static final String LINE_UP = "\033[A";

    /** Replaces System.out, which hides the errors of a full disk and a closed pipe. */
    private static final Writer OUT = new BufferedWriter(
            new OutputStreamWriter(new FileOutputStream(FileDescriptor.out), StandardCharsets.UTF_8));

    private static final PrintStream ERR =
            new PrintStream(new FileOutputStream(FileDescriptor.err), true, StandardCharsets.UTF_8);

    interface Writing {
        void to(Writer out) throws IOException;
    }

    /** Thrown when standard output cannot be written. */
    static final class OutputLost extends RuntimeException {
        OutputLost(Throwable cause) {
            super("The output cannot be written: " + cause.getMessage() + ".", cause);
        }

        /** Says whether the reader closed the pipe, as {@code head} does, which is not worth a message. */
        boolean isReaderGone() {
            return String.valueOf(getMessage()).contains("Broken pipe");
        }
    }

    private Terminal() {}

    /**
     * Says whether standard output is a terminal. The launcher finds out, since Java tests it only together with the
     * input.
     */
    static boolean isAttached() {
        return Boolean.getBoolean("smelter.terminal");
    }

    static boolean canRedraw() {
        return isAttached() && !"dumb".equals(System.getenv("TERM"));
    }

    static void print(List<String> lines) {
        print(lines.stream());
    }

    static void print(Stream<String> lines) {
        write(out -> lines.forEachOrdered(line -> {
            try {
                out.write(escaped(line) + "\n");
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }));
    }

    /** Replaces the lines of the last call. The cursor stays above them, so that a log line overwrites them too. */
    static void redraw(List<String> lines) {
        String block = lines.stream().map(line -> escaped(line) + "\n").collect(joining());
        write(out -> out.write("\r" + WIPE_BELOW + WRAP_OFF + block + WRAP_ON + LINE_UP.repeat(lines.size())));
    }

    /** Writes to standard output. The caller must escape control characters. */
    static void write(Writing writing) {
        try {
            writing.to(OUT);
            OUT.flush();
        } catch (IOException e) {
            throw new OutputLost(e);
        } catch (UncheckedIOException e) {
            throw new OutputLost(requireNonNull(e.getCause()));
        }
    }

    /** Writes to standard error and hides passwords, because a usage error quotes arguments, which may be JDBC URLs. */
    static void printError(@Nullable String text) {
        log(Secrets.hideInMessage(String.valueOf(text)));
    }

    /** Writes to standard error. The caller must hide passwords. */
    static void log(String text) {
        ERR.println(
                text.lines().map(line -> escaped(line.replace("\t", "    "))).collect(joining("\n")));
    }

    /** Escapes control characters, in a way that leaves JSON valid. */
    static String escaped(String text) {
        return CONTROL.matcher(text)
                .replaceAll(found -> Matcher.quoteReplacement(
                        switch (found.group()) {
                            case "\n" -> "\\n";
                            case "\r" -> "\\r";
                            case "\t" -> "\\t";
                            default ->
                                "\\u" + HexFormat.of().toHexDigits(found.group().charAt(0));
                        }));
    }
}
