package io.alluvium.internal.jobs.flink;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.stream.LongStream;
import org.apache.flink.runtime.executiongraph.ErrorInfo;
import org.junit.jupiter.api.Test;

class RestartsTest {
    private final List<String> notices = new ArrayList<>();
    private final Restarts restarts = new Restarts(notices::add);

    @Test
    void anInputOutputErrorIsToldOnceHoweverOftenItComes() throws ExecutionException {
        restarts.review(history(new IOException("the disk is away"), 4));
        restarts.review(history(new IOException("the disk is away"), 5));

        assertThat(notices).hasSize(5).allMatch(notice -> notice.contains("the disk is away"));
    }

    @Test
    void anyOtherFailureEndsTheJobTheThirdTime() throws ExecutionException {
        Throwable failure = new IOException("Could not perform checkpoint", new OutOfMemoryError("Java heap space"));
        restarts.review(history(failure, 2));

        assertThatThrownBy(() -> restarts.review(history(failure, 3))).hasRootCauseMessage("Java heap space");
    }

    private static List<ErrorInfo> history(Throwable failure, int times) {
        return LongStream.rangeClosed(1, times)
                .mapToObj(time -> new ErrorInfo(failure, time))
                .toList();
    }
}
