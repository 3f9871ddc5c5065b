package io.smelter.cli;

import static java.util.stream.Collectors.joining;

import java.io.File;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** Formats a command so that it can be pasted into the shell that Smelter was started from. */
final class Shell {

    private static final boolean IS_WINDOWS = File.separatorChar == '\\';

    private Shell() {}

    /** Gives the command that started this process, which the launcher passes in a system property. */
    static String launcher() {
        String launcher = System.getProperty("smelter.launcher", "smelter");
        Path path = Path.of(launcher);
        boolean isFirstOnPath = Stream.of(
                        System.getenv().getOrDefault("PATH", "").split(File.pathSeparator, -1))
                .map(folder -> new File(folder, String.valueOf(path.getFileName())))
                .filter(File::canExecute)
                .findFirst()
                .filter(path.toFile()::equals)
                .isPresent();
        return isFirstOnPath ? String.valueOf(path.getFileName()) : launcher;
    }

    /** Formats a path, relative to the current folder if it is inside that. */
    static String path(Path path) {
        Path here = Path.of("").toAbsolutePath();
        String text = (path.startsWith(here) ? here.relativize(path) : path).toString();
        return text.isEmpty() ? "." : text.startsWith("-") ? "." + File.separator + text : text;
    }

    static String line(List<String> words) {
        return words.stream().map(Shell::word).collect(joining(" "));
    }

    private static String word(String text) {
        if (text.matches(IS_WINDOWS ? "[\\w./:\\\\-]+" : "[\\w./:@+,-]+")) {
            return text;
        }
        return IS_WINDOWS ? '"' + text + '"' : "'" + text.replace("'", "'\\''") + "'";
    }
}
