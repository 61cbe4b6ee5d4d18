package macfleet.cli.terminal;

import macfleet.BadInput;
import macfleet.aws.AwsErrorKind;
import picocli.CommandLine;
import software.amazon.awssdk.core.exception.SdkException;

/** Runs a command, and turns its failure into a message and an exit code. */
public final class CommandRunner {
    private static final int BAD_INPUT = 2;

    private CommandRunner() {}

    public static int run(CommandLine commands, Terminal terminal, String... args) {
        return commands.setOut(terminal.out())
                .setErr(terminal.err())
                .setExpandAtFiles(false)
                .setCaseInsensitiveEnumValuesAllowed(true)
                .setExecutionExceptionHandler((error, command, parsed) -> {
                    if (error instanceof BadInput || error instanceof Failure) {
                        terminal.err().println(error.getMessage());
                    } else if (error instanceof SdkException aws) {
                        terminal.err().println("AWS: " + AwsErrorKind.describe(aws));
                    } else {
                        error.printStackTrace(terminal.err());
                    }
                    return exitCode(error);
                })
                .execute(args);
    }

    public static int exitCode(Throwable error) {
        return error instanceof BadInput ? BAD_INPUT : 1;
    }
}
