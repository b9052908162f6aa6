package io.alluvium.internal.it;

import static org.assertj.core.api.Assertions.assertThat;

import io.alluvium.internal.it.harness.FlinkCluster;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import org.apache.flink.shaded.asm9.org.objectweb.asm.ClassReader;
import org.apache.flink.shaded.asm9.org.objectweb.asm.tree.ClassNode;
import org.junit.jupiter.api.Test;

/** Resolves all that the job jar's own classes refer to, as a JVM would, against the jars of Flink 2.0. */
class OldestFlinkIT {
    private static final String FLINK = "org/apache/flink/";
    private static final int CLASS = 7;
    private static final int FIRST_MEMBER = 9;
    private static final int LAST_MEMBER = 11;

    /** They run only in the embedded Flink, which is the one that we compile with. */
    private static final Pattern EMBEDDED = Pattern.compile(".*/(LocalCluster|LoopbackReporter|WebGuard)\\b.*");

    private final Map<String, Optional<ClassNode>> classes = new HashMap<>();
    private ClassLoader cluster;

    @Test
    void theJobJarLinksToNothingThatFlinkTwoLacks() throws IOException {
        Path jar = FlinkCluster.jobJar();
        List<URL> jars = new ArrayList<>(List.of(jar.toUri().toURL()));
        try (Stream<Path> flink = Files.list(jar.resolveSibling("oldest-flink"))) {
            for (Path part : flink.toList()) {
                jars.add(part.toUri().toURL());
            }
        }
        Set<String> unresolved = new TreeSet<>();
        try (URLClassLoader loader =
                        new URLClassLoader(jars.toArray(URL[]::new), ClassLoader.getPlatformClassLoader());
                ZipFile entries = new ZipFile(jar.toFile())) {
            cluster = loader;
            for (ZipEntry entry : Collections.list(entries.entries())) {
                String name = entry.getName();
                if (name.matches("io/alluvium/(?!internal/shaded).*\\.class")
                        && !EMBEDDED.matcher(name).matches()) {
                    findUnresolved(new ClassReader(entries.getInputStream(entry)))
                            .forEach(
                                    target -> unresolved.add(name.replaceAll(".*/|\\.class", "") + " needs " + target));
                }
            }
        }

        // That class is loaded only on a later Flink, and shows that the check can fail.
        assertThat(unresolved)
                .containsExactly("JoinedTableSink needs " + FLINK
                        + "table/connector/sink/abilities/SupportsTargetColumnWriting");
    }

    private List<String> findUnresolved(ClassReader reader) {
        List<String> unresolved = new ArrayList<>();
        char[] buffer = new char[reader.getMaxStringLength()];
        for (int constant = 1; constant < reader.getItemCount(); constant++) {
            int at = reader.getItem(constant);
            int tag = at == 0 ? 0 : reader.readByte(at - 1);
            if (tag == CLASS) {
                String name = reader.readUTF8(at, buffer);
                if (name.startsWith(FLINK) && find(name).isEmpty()) {
                    unresolved.add(name);
                }
            } else if (tag >= FIRST_MEMBER && tag <= LAST_MEMBER) {
                String owner = reader.readClass(at, buffer);
                int signature = reader.getItem(reader.readUnsignedShort(at + 2));
                String member = reader.readUTF8(signature, buffer) + reader.readUTF8(signature + 2, buffer);
                if ((owner.startsWith(FLINK) || owner.startsWith("io/alluvium/")) && !has(owner, member)) {
                    unresolved.add(owner + "." + member);
                }
            }
        }
        return unresolved;
    }

    private boolean has(String owner, String member) {
        return find(owner)
                .filter(type -> type.methods.stream().anyMatch(method -> member.equals(method.name + method.desc))
                        || type.fields.stream().anyMatch(field -> member.equals(field.name + field.desc))
                        || (!member.startsWith("<init>")
                                && Stream.concat(Stream.ofNullable(type.superName), type.interfaces.stream())
                                        .anyMatch(parent -> has(parent, member))))
                .isPresent();
    }

    private Optional<ClassNode> find(String name) {
        return classes.computeIfAbsent(name, absent -> {
            try (InputStream bytes = cluster.getResourceAsStream(name + ".class")) {
                if (bytes == null) {
                    return Optional.empty();
                }
                ClassNode type = new ClassNode();
                new ClassReader(bytes).accept(type, ClassReader.SKIP_CODE);
                return Optional.of(type);
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        });
    }
}
