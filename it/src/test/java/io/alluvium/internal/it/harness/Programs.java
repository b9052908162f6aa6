package io.alluvium.internal.it.harness;

import com.google.common.base.Splitter;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.Assumptions;

/** Finds the programs that Maven cannot bring: where {@code .ci/install} puts them, or else on the PATH. */
public final class Programs {
    private static final Path TOOLS = Path.of(
            System.getenv().getOrDefault("ALLUVIUM_TOOLS", System.getProperty("user.home") + "/.cache/alluvium/tools"));

    private Programs() {}

    /** Without the program the calling test is skipped, except under {@code .ci/run}, where it fails. */
    public static Path find(String name) {
        Stream<Path> path = Splitter.on(File.pathSeparator)
                .splitToStream(System.getenv("PATH"))
                .map(Path::of);
        return Stream.concat(Stream.of(TOOLS.resolve("bin")), path)
                .map(folder -> folder.resolve(name))
                .filter(Files::isExecutable)
                .findFirst()
                .orElseGet(() -> missing(name));
    }

    private static Path missing(String name) {
        String reason = "This test needs " + name + ". Put it on the PATH, or run: .ci/install " + name;
        if (Boolean.parseBoolean(System.getenv("ALLUVIUM_REQUIRE_PROGRAMS"))) {
            throw new AssertionError(reason);
        }
        return Assumptions.abort(reason);
    }
}
