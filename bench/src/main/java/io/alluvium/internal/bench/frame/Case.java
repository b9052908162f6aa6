package io.alluvium.internal.bench.frame;

/** One comparison. It throws if a contender's result is wrong, since the cost of a wrong result means nothing. */
public interface Case {
    /** What is typed after {@code bench/run}. */
    String name();

    String description();

    /** Prints its results to standard output, as a {@link Comparison}. */
    void run(Bench bench) throws Exception;
}
