package macfleet.cli.stack;

import macfleet.cli.terminal.Terminal;
import picocli.CommandLine.Command;

@Command(name = "pause", description = "Change nothing in a pool until it is resumed. Its hosts are still billed.")
final class PauseCommand extends PoolRequestCommand {
    PauseCommand(Terminal terminal, StackLocator connector) {
        super(terminal, connector);
    }

    @Override
    void run(StackClients connection) {
        execute(connection, input().put("pause", true));
    }
}
