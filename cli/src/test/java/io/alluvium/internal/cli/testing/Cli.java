package io.alluvium.internal.cli.testing;

import static java.util.concurrent.TimeUnit.SECONDS;

import io.alluvium.internal.cli.Alluvium;
import io.alluvium.internal.cli.shell.Shell;
import io.alluvium.internal.cli.shell.Terminal;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.Arrays;
import java.util.Collection;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeoutException;
import java.util.stream.Stream;

/** Runs commands in this JVM. An argument is anything that prints as one, or a collection of arguments. */
public final class Cli implements Running {
    private final StringWriter out = new StringWriter();
    private final StringWriter err = new StringWriter();
    private final Terminal terminal = new Terminal(new PrintWriter(out), new PrintWriter(err), false);
    private final FutureTask<Integer> status;

    private Cli(Shell shell, String[] arguments) {
        status = new FutureTask<>(() -> shell.run(terminal, arguments));
    }

    public static Outcome run(Object... arguments) {
        return start(arguments).finish();
    }

    public static Running start(Object... arguments) {
        return startIn(new Shell(Alluvium.commands()), arguments);
    }

    public static Running startIn(Shell shell, Object... arguments) {
        Cli cli = new Cli(shell, words(arguments).toArray(String[]::new));
        Thread thread = new Thread(cli.status, "command");
        thread.setDaemon(true);
        thread.start();
        return cli;
    }

    public static Stream<String> words(Object... arguments) {
        return Arrays.stream(arguments)
                .flatMap(argument -> argument instanceof Collection<?> many
                        ? words(many.toArray())
                        : Stream.of(argument.toString()));
    }

    @Override
    public String out() {
        return out.toString();
    }

    @Override
    public String err() {
        return err.toString();
    }

    @Override
    public boolean isAlive() {
        return !status.isDone();
    }

    @Override
    public void interrupt() {
        terminal.interrupt();
    }

    @Override
    public Outcome finish() {
        try {
            return new Outcome(status.get(PATIENCE.toSeconds(), SECONDS), out(), err());
        } catch (InterruptedException | ExecutionException | TimeoutException e) {
            interrupt();
            throw new AssertionError("The command did not end. It printed: " + out() + err(), e);
        }
    }

    @Override
    public void close() {
        if (isAlive()) {
            stop();
        }
    }
}
