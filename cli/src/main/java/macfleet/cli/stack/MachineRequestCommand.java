package macfleet.cli.stack;

import macfleet.BadInput;
import macfleet.Formats;
import macfleet.aws.Ec2Inventory;
import macfleet.cli.terminal.Terminal;
import macfleet.model.Machine;
import macfleet.model.Tags;
import macfleet.workflow.Services;
import picocli.CommandLine.Parameters;

/** A request about one machine, whose pool is found by its tag. */
abstract class MachineRequestCommand extends RequestCommand {
    @Parameters(paramLabel = "MACHINE", description = "An instance's id, or the id of a Mac's host.")
    String id = "";

    MachineRequestCommand(Terminal terminal, StackLocator connector) {
        super(terminal, connector);
    }

    abstract void run(StackClients connection, String pool, Machine machine);

    @Override
    final void run(StackClients connection) {
        Services services = connection.services();
        Machine machine = new Ec2Inventory(services.ec2())
                .machines(Tags.owner(services.stack(), "*")).stream()
                        .filter(each -> each.state() != Machine.State.ENDED
                                && (id.equalsIgnoreCase(each.id()) || id.equalsIgnoreCase(each.hostId())))
                        .findFirst()
                        .orElseThrow(
                                () -> new BadInput("Stack " + services.stack() + " has no machine " + Formats.quoted(id)
                                        + ", nor a host of that id with a Mac. `macfleet status` lists them."));
        run(connection, Tags.pool(services.stack(), machine.owner()).orElseThrow(), machine);
    }
}
