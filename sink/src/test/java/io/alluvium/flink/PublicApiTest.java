package io.alluvium.flink;

import static org.assertj.core.api.Assertions.assertThat;

import japicmp.cmp.JApiCmpArchive;
import japicmp.cmp.JarArchiveComparator;
import japicmp.cmp.JarArchiveComparatorOptions;
import japicmp.config.Options;
import japicmp.model.AccessModifier;
import japicmp.model.JApiChangeStatus;
import japicmp.model.JApiClass;
import japicmp.output.OutputFilter;
import japicmp.output.stdout.StdoutOutputGenerator;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.spi.ToolProvider;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Has japicmp compare the public package with the released signatures, which are kept as source. */
class PublicApiTest {
    private static final Path RELEASED = Path.of("src/test/resources/released-api/AlluviumSink.java");

    @TempDir
    Path folder;

    @Test
    void theApiIsCompatibleWithTheReleasedOneAndHasNothingThatIsNotRecordedThere() throws IOException {
        Comparison comparison = compareWith(Files.readString(RELEASED));

        assertThat(comparison.isCompatible())
                .as("The public API is broken:%n%s", comparison.report())
                .isTrue();
        assertThat(comparison.classes)
                .as("Record additions in %s:%n%s", RELEASED, comparison.report())
                .allMatch(type -> type.getChangeStatus() == JApiChangeStatus.UNCHANGED);
    }

    /** Each pretends that the released API was another, which today's then breaks. */
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            uid(String uid)     | name(String name)    | name(java.lang.String)
            int writers         | long writers         | parallelism(long)
            FilterFunction<T>   | FilterFunction<Long> | deleteWhen
            private Alluvium    | public Alluvium      | CONSTRUCTOR
            """)
    void aBreakIsNoticed(String now, String released, String reported) throws IOException {
        Comparison comparison = compareWith(Files.readString(RELEASED).replace(now, released));

        assertThat(comparison.isCompatible()).isFalse();
        assertThat(comparison.report()).contains(reported);
    }

    private record Comparison(List<JApiClass> classes, Options options) {
        boolean isCompatible() {
            return classes.stream().allMatch(type -> type.isBinaryCompatible() && type.isSourceCompatible());
        }

        String report() {
            return new StdoutOutputGenerator(options, new ArrayList<>(classes)).generate();
        }
    }

    private Comparison compareWith(String releasedSource) throws IOException {
        Path classes = folder.resolve("classes");
        run(
                "javac",
                "-proc:none",
                "-d",
                classes,
                Files.writeString(folder.resolve("AlluviumSink.java"), releasedSource));
        Options options = Options.newDefault();
        options.setAccessModifier(AccessModifier.PROTECTED);
        options.setIgnoreMissingClasses(false);
        List<JApiClass> compared = new JarArchiveComparator(JarArchiveComparatorOptions.of(options))
                .compare(archive(classes, "released"), archive(Path.of("target/classes"), "present"));
        new OutputFilter(options).filter(compared);
        options.setOutputOnlyModifications(true);
        return new Comparison(compared, options);
    }

    private JApiCmpArchive archive(Path classes, String name) {
        Path jar = folder.resolve(name + ".jar");
        run("jar", "--create", "--file", jar, "-C", classes, "io/alluvium/flink");
        return new JApiCmpArchive(jar.toFile(), name);
    }

    private static void run(String tool, Object... arguments) {
        String[] words = Arrays.stream(arguments).map(String::valueOf).toArray(String[]::new);
        assertThat(ToolProvider.findFirst(tool).orElseThrow().run(System.out, System.err, words))
                .isZero();
    }
}
