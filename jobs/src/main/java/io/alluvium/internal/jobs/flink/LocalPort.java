package io.alluvium.internal.jobs.flink;

import com.google.common.net.InetAddresses;
import io.alluvium.internal.errors.AlluviumException;
import io.alluvium.internal.errors.Option;
import io.alluvium.internal.errors.Problem;
import io.alluvium.internal.errors.UsageException;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.ServerSocket;

/** A port of the loopback address, and the option that asked for it. */
record LocalPort(Option option, int number) {
    static final String HOST = "127.0.0.1";

    private static final int HIGHEST = 65_535;

    LocalPort {
        if (number < 0 || number > HIGHEST) {
            throw new UsageException(Problem.of("%s is %d, but must be from 0 to %d.", option, number, HIGHEST));
        }
    }

    InetSocketAddress address() {
        return new InetSocketAddress(InetAddresses.forString(HOST), number);
    }

    void checkFree() {
        try (ServerSocket probe = new ServerSocket()) {
            probe.bind(address());
        } catch (IOException e) {
            throw refusal(e);
        }
    }

    AlluviumException refusal(IOException cause) {
        return new AlluviumException(
                Problem.of("Cannot listen on %s:%d for %s: %s.", HOST, number, option, cause.getMessage())
                        .remedy("Give another port, or 0 for any free one."),
                cause);
    }
}
