package io.alluvium.internal.it.chaos;

import io.alluvium.internal.cli.broker.EmbeddedBroker;
import io.alluvium.internal.it.harness.Ports;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;

/** A broker that can be restarted, unlike the one that other tests share. It makes a topic when one is first used. */
final class Broker implements AutoCloseable {
    static final int PARTITIONS = 3;

    private final Path folder;
    private final int port = Ports.free();
    private EmbeddedBroker running;

    Broker(Path folder) throws IOException {
        this.folder = folder;
        start();
    }

    String address() {
        return running.address();
    }

    void restart() throws IOException {
        running.close();
        start();
    }

    @Override
    public void close() {
        running.close();
    }

    private void start() throws IOException {
        running = EmbeddedBroker.start(folder, port, Map.of("num.partitions", Integer.toString(PARTITIONS)));
    }
}
