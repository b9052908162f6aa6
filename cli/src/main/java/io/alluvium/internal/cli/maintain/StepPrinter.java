package io.alluvium.internal.cli.maintain;

import io.alluvium.internal.cli.shell.Output;
import io.alluvium.internal.cli.shell.Terminal;
import io.alluvium.internal.compaction.Listener;
import io.alluvium.internal.compaction.policy.Step;
import io.alluvium.internal.compaction.vacuum.VacuumResult;
import io.alluvium.internal.errors.Problem;
import io.alluvium.internal.errors.ShellWords;
import io.alluvium.internal.jobs.compact.PlanLine;
import io.alluvium.internal.storage.TableLocation;
import io.alluvium.internal.text.Text;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;

/** Prints steps as they are committed, a line each, or with {@code --json} all of them at the end. */
final class StepPrinter implements Listener {
    private final Terminal terminal;
    private final Output output;

    /** Lines of any other table name it. */
    private final String mainTable;

    private final List<PlanLine> lines = new ArrayList<>();
    private long steps;
    private long rows;
    private boolean quiet = true;

    /** @param tables those that the user named */
    StepPrinter(Terminal terminal, Output output, Collection<TableLocation> tables) {
        this.terminal = terminal;
        this.output = output;
        mainTable = tables.size() == 1 ? tables.iterator().next().toString() : "";
    }

    @Override
    public synchronized void committed(TableLocation table, Step step) {
        steps++;
        rows += step.liveRows();
        print(PlanLine.done(table, step));
    }

    @Override
    public void vacuumed(TableLocation table, VacuumResult result) {
        terminal.notice(prefix(table.toString()) + VacuumCommand.describe(result, false));
    }

    @Override
    public boolean wantsStop() {
        return terminal.isInterrupted();
    }

    @Override
    public synchronized void paused(TableLocation table) {
        quiet = false;
        terminal.warn("Compaction of " + table + " is paused. To resume it: "
                + ShellWords.line("alluvium", "config", table, "compaction.paused=false"));
    }

    @Override
    public synchronized void failed(TableLocation table, Problem problem) {
        quiet = false;
        terminal.warn(prefix(table.toString()) + problem);
        if (output.isJson()) {
            lines.add(PlanLine.failed(table, problem.toString()));
        }
    }

    synchronized void printPlan(List<PlanLine> plan) {
        if (!output.isJson() && plan.stream().noneMatch(line -> line.status().equals("due"))) {
            terminal.print("Nothing to do.");
        }
        plan.forEach(this::print);
        flush();
    }

    /** @param complete false if the user stopped the work */
    synchronized void finish(boolean complete) {
        if (!output.isJson() && steps > 0) {
            terminal.print((complete ? "Done: " : "Stopped after ") + Text.count(steps, "step") + " over "
                    + Text.count(rows, "row") + ".");
        } else if (!output.isJson() && complete && quiet) {
            terminal.print("Nothing to do. --dry-run shows what is waiting.");
        }
        flush();
    }

    private void print(PlanLine line) {
        if (output.isJson()) {
            lines.add(line);
        } else {
            terminal.print(prefix(line.table()) + line.text());
        }
    }

    private void flush() {
        if (output.isJson()) {
            output.print(terminal, PlanLine.class, lines);
        }
    }

    private String prefix(String table) {
        return table.equals(mainTable) ? "" : table + ": ";
    }
}
