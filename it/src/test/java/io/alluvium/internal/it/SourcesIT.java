package io.alluvium.internal.it;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** The rules that compiled classes cannot show. */
class SourcesIT {
    private static final Pattern MODULE = Pattern.compile("<module>(.+)</module>");
    private static final Pattern STRING = Pattern.compile("'\"'|\"(?:\\\\.|[^\"\\\\\n])*+\"");
    private static final Pattern FLAG_OR_COMMAND =
            Pattern.compile("(?<![\\w-])--(?!xa?-s3)[a-z]|(?<!he )\\balluvium (?!version)[a-z]");

    @Test
    void noFileHasOver400Lines() throws IOException {
        List<Path> sources = sources();
        for (Path source : sources) {
            assertThat(Files.readAllLines(source).size()).as("%s", source).isLessThanOrEqualTo(400);
        }
        assertThat(sources).hasSizeGreaterThan(500);
    }

    @Test
    void onlyFrontEndsSpellFlagsAndCommands() throws IOException {
        List<String> below = new ArrayList<>();
        List<String> inFrontEnds = new ArrayList<>();
        for (Path source : sources()) {
            if (source.toString().matches("\\.\\./(?!bench|it/).*/src/main/.*")) {
                String text = Files.readString(source);
                boolean frontEnd = source.startsWith("../cli")
                        || text.contains("import picocli.")
                        || source.getParent().endsWith("jobs/pipeline");
                STRING.matcher(text)
                        .results()
                        .map(MatchResult::group)
                        .filter(FLAG_OR_COMMAND.asPredicate())
                        .forEach(words -> (frontEnd ? inFrontEnds : below).add(source.getFileName() + ": " + words));
            }
        }
        assertThat(below)
                .as("words that should be an Option or a Command of a Problem")
                .isEmpty();
        assertThat(inFrontEnds).isNotEmpty();
    }

    private static List<Path> sources() throws IOException {
        List<Path> sources = new ArrayList<>();
        // Only source folders are walked, as other tests create and delete files under target meanwhile.
        for (MatchResult module : MODULE.matcher(Files.readString(Path.of("../pom.xml")))
                .results()
                .toList()) {
            Path folder = Path.of("..", module.group(1), "src");
            if (Files.exists(folder)) {
                try (Stream<Path> files = Files.walk(folder)) {
                    files.filter(file -> file.toString().endsWith(".java")).forEach(sources::add);
                }
            }
        }
        return sources;
    }
}
