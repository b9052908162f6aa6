package io.alluvium.internal.jobs.flink;

import com.google.common.net.InetAddresses;
import io.alluvium.internal.errors.AlluviumException;
import io.alluvium.internal.errors.UsageException;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.ServerSocket;

/** A port of the loopback address, and the option that asked for it. */
record LocalPort(String option, int number) {
    static final String HOST = "127.0.0.1";

    private static final int HIGHEST = 65_535;

    LocalPort {
        if (number < 0 || number > HIGHEST) {
            throw new UsageException(option + " is " + number + ", but must be from 0 to " + HIGHEST + ".");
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
                "Cannot listen on " + HOST + ":" + number + " for " + option + ": " + cause.getMessage()
                        + ". Give another port, or 0 for any free one.",
                cause);
    }
}
