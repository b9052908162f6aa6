package io.alluvium.internal.it.harness;

import com.google.common.base.Splitter;
import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import com.sun.security.auth.module.UnixSystem;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** A PostgreSQL server on loopback, set up for logical replication. */
public final class Postgres implements AutoCloseable {
    private static final int NOBODY = 65534;

    private final Path programs = Programs.find("postgres").toRealPath().getParent();
    private final Path folder = Files.createTempDirectory("postgres");
    private final int port = Ports.free();
    private final Child server;

    public Postgres() throws IOException {
        List<String> user = List.of();
        if (new UnixSystem().getUid() == 0) {
            // It refuses to run as root.
            Files.setAttribute(folder, "unix:uid", NOBODY);
            user = List.of("setpriv", "--reuid=" + NOBODY, "--regid=" + NOBODY, "--clear-groups");
        }
        Path data = folder.resolve("data");
        run(user, programs.resolve("initdb"), "-D", data, "-U", "postgres", "-A", "trust", "--no-sync", "--no-locale");
        server = Child.program(
                Map.of(),
                user,
                programs.resolve("postgres"),
                List.of("-D", data, "-h", "127.0.0.1", "-p", port, "-k", "", "-F"),
                List.of("-c", "wal_level=logical", "-c", "timezone=GMT"));
        server.untilPrinted("ready to accept connections");
    }

    public int port() {
        return port;
    }

    /** Runs statements in one transaction, and returns the rows that they select with a bar between values. */
    public List<String> sql(String statements) {
        String rows = run(
                programs.resolve("psql"),
                List.of("-h", "127.0.0.1", "-p", port, "-U", "postgres", "-qAtX", "-P", "null=null"),
                List.of("-c", statements));
        return Splitter.on('\n').omitEmptyStrings().splitToList(rows);
    }

    @Override
    public void close() throws IOException {
        // Unlike a kill, this gives the shared memory back.
        try (server) {
            server.interrupt();
            server.finish();
        }
        MoreFiles.deleteRecursively(folder, RecursiveDeleteOption.ALLOW_INSECURE);
    }

    private static String run(Object... command) {
        return Child.program(Map.of(), command).finish().succeeded().out();
    }
}
