package io.alluvium.internal.bench.loops;

import io.alluvium.internal.bench.frame.Bench;
import io.alluvium.internal.bench.frame.Case;
import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.runner.Runner;
import org.openjdk.jmh.runner.options.ChainedOptionsBuilder;
import org.openjdk.jmh.runner.options.OptionsBuilder;
import org.openjdk.jmh.runner.options.TimeValue;

/** Runs the JMH benchmarks, of which {@code --only} picks some by a part of their name. */
public final class LoopsCase implements Case {
    @Override
    public String name() {
        return "loops";
    }

    @Override
    public String description() {
        return "Nanoseconds per value or row in each hot loop, by JMH";
    }

    @Override
    public void run(Bench bench) throws Exception {
        TimeValue iteration = TimeValue.milliseconds(bench.scaled(1000));
        ChainedOptionsBuilder options = new OptionsBuilder()
                .mode(Mode.AverageTime)
                .timeUnit(TimeUnit.NANOSECONDS)
                .forks(1)
                .warmupIterations(3)
                .warmupTime(iteration)
                .measurementIterations(3)
                .measurementTime(iteration)
                .shouldFailOnError(true);
        bench.only().forEach(options::include);
        new Runner(options.build()).run();
    }
}
