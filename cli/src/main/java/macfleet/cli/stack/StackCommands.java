package macfleet.cli.stack;

import java.util.List;
import macfleet.cli.terminal.Terminal;

/** The commands that act on a deployed stack. */
public final class StackCommands {
    private StackCommands() {}

    public static List<Object> all(Terminal terminal, StackLocator connector) {
        List<StackCommand> commands = List.of(
                new DoctorCommand(terminal, connector),
                new StatusCommand(terminal, connector),
                new PlanCommand(terminal, connector),
                new ExplainCommand(terminal, connector),
                new ReportCommand(terminal, connector),
                new ScaleCommand(terminal, connector),
                new PauseCommand(terminal, connector),
                new ResumeCommand(terminal, connector),
                new RetireCommand(terminal, connector),
                new DisownCommand(terminal, connector),
                new ReplaceCommand(terminal, connector),
                new HoldCommand(terminal, connector));
        return List.copyOf(commands);
    }
}
