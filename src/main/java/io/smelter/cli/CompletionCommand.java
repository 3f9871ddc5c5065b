package io.smelter.cli;

import java.util.concurrent.Callable;
import picocli.AutoComplete;
import picocli.CommandLine.Command;

@Command(name = "completion", description = "Print a script that completes commands and options in bash and zsh.")
final class CompletionCommand implements Callable<Integer> {

    @Override
    public Integer call() {
        Terminal.write(out -> out.write(AutoComplete.bash("smelter", Main.commandLine())));
        return Exit.DONE;
    }
}
