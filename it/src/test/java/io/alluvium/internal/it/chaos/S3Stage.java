package io.alluvium.internal.it.chaos;

import io.alluvium.internal.cli.testing.Running;
import io.alluvium.internal.it.harness.Child;
import io.alluvium.internal.it.harness.S3;
import io.alluvium.internal.it.harness.S3Proxy;
import io.alluvium.internal.table.storage.TableLocation;
import io.alluvium.internal.table.testing.FaultyStorage.Action;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.atomic.AtomicReference;

/** A real store behind a proxy that spoils requests, and jobs in processes of their own that get SIGKILL. */
final class S3Stage implements Stage {
    private static final List<S3Proxy.Fault> FAILURES =
            List.of(S3Proxy.error(500, "InternalError"), S3Proxy.error(503, "SlowDown"), S3Proxy.LOST_REQUEST);

    private final String table = S3.bucket() + "/events";
    private final S3Proxy proxy = new S3Proxy();
    private final List<Child> jobs = new ArrayList<>();

    S3Stage(Weather weather, long seed) {
        Random random = new Random(seed);
        proxy.onAny(exchange -> {
            AtomicReference<S3Proxy.Answer> answer = new AtomicReference<>();
            String path = exchange.name().substring(exchange.name().indexOf(' '));
            if (weather.pass(kindOf(exchange.name()), path, () -> answer.set(exchange.forward()))) {
                exchange.send(answer.get());
            } else if (answer.get() != null && answer.get().body().length > 0 && random.nextBoolean()) {
                exchange.send(answer.get(), answer.get().body().length / 2);
            } else {
                FAILURES.get(random.nextInt(FAILURES.size())).strike(exchange);
            }
        });
    }

    private static Weather.Kind kindOf(String request) {
        if (request.contains("list-type")) {
            return new Weather.Kind("S3 LIST", 15, false);
        }
        if (request.matches("PUT .*\\.json")) {
            return new Weather.Kind("S3 conditional PUT", 45, true);
        }
        return switch (request.substring(0, request.indexOf(' '))) {
            case "HEAD" -> new Weather.Kind("S3 HEAD", 4, false);
            case "GET" -> new Weather.Kind("S3 GET", 8, false);
            case "DELETE" -> new Weather.Kind("S3 DELETE", 35, true);
            default -> new Weather.Kind("S3 PUT", 20, true);
        };
    }

    @Override
    public Running start(List<Object> options, Action beforeEachFile) {
        Child job = Child.startWith(
                List.of("-Daws.disableEc2Metadata=true"),
                S3.environment(),
                List.of("ingest", "--table", table, "--storage=retries=2", S3.flags(proxy.options()), options));
        jobs.add(job);
        return job;
    }

    @Override
    public void kill(Running job) {
        ((Child) job).kill();
    }

    @Override
    public TableLocation sheltered() {
        return S3.location(table);
    }

    @Override
    public Path folder(String suffix) {
        return S3.download(table + suffix);
    }

    @Override
    public void close() throws IOException {
        jobs.forEach(Child::kill);
        proxy.close();
    }
}
