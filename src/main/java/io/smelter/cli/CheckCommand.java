package io.smelter.cli;

import io.smelter.app.ProjectCheck;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(name = "check", description = "Try the project's files and SQL, and change nothing.", sortOptions = false)
final class CheckCommand implements Callable<Integer> {
    @Mixin
    Locations locations = new Locations();

    @Override
    public Integer call() {
        ProjectCheck.Report report = ProjectCheck.run(locations.options());
        List<String> lines = new ArrayList<>();
        report.problems()
                .forEach(problem -> lines.addAll(problem.toString().lines().toList()));
        report.notes().forEach(note -> lines.add("note: " + note));
        boolean valid = report.problems().isEmpty();
        lines.add(
                valid
                        ? "No problems in " + Figures.counted(report.tables(), "table") + "."
                        : Figures.counted(report.problems().size(), "problem") + ".");
        Terminal.print(lines);
        return valid ? Exit.DONE : Exit.REFUSED;
    }
}
