package macfleet.cli.stack;

import macfleet.cli.terminal.Terminal;
import picocli.CommandLine.Command;

@Command(
        name = "resume",
        description =
                "End a pause. Without one, undo scale, retire or disown, so that a pool follows its demand again.")
final class ResumeCommand extends PoolRequestCommand {
    ResumeCommand(Terminal terminal, StackLocator connector) {
        super(terminal, connector);
    }

    @Override
    void run(StackClients connection) {
        execute(connection, input().put("clear", true));
    }
}
