package io.alluvium.internal.it;

import static com.tngtech.archunit.core.domain.JavaModifier.PROTECTED;
import static com.tngtech.archunit.core.domain.JavaModifier.PUBLIC;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.NullMarked;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ArchitectureIT {
    private static final String API = "io.alluvium.flink";

    /** Each may use only those after it. */
    private static final List<String> MODULES =
            List.of("cli", "jobs", "sink", "compaction", "schemas", "s3", "table", "columnar");

    private static final JavaClasses PRODUCT = new ClassFileImporter()
            .importPaths(MODULES.stream()
                    .map(module -> Path.of("..", module.equals("s3") ? "storage/s3" : module, "target", "classes"))
                    .toList());

    private static String packagesOf(String module) {
        return "io.alluvium.internal." + module + "..";
    }

    @Test
    void dependenciesPointDownTheListOfModules() {
        for (int index = 1; index < MODULES.size(); index++) {
            noClasses()
                    .that()
                    .resideInAPackage(packagesOf(MODULES.get(index)))
                    .should()
                    .dependOnClassesThat()
                    .resideInAnyPackage(MODULES.subList(0, index).stream()
                            .map(ArchitectureIT::packagesOf)
                            .toArray(String[]::new))
                    .check(PRODUCT);
        }
    }

    @ParameterizedTest(name = "{0} knows nothing of {1}")
    @CsvSource(textBlock = """
            sink,       org.apache.kafka.. kafka..
            compaction, org.apache.flink.. org.apache.kafka..
            schemas,    org.apache.flink.. io.delta.. io.alluvium.internal.table..
            s3,         org.apache.flink.. org.apache.kafka..
            table,      org.apache.flink.. org.apache.kafka.. software.amazon..
            columnar,   org.apache.flink.. org.apache.kafka.. io.delta..
            """)
    void aModuleKnowsNothingOfTheSystemsAboveIt(String module, String foreign) {
        noClasses()
                .that()
                .resideInAPackage(packagesOf(module))
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage(foreign.split(" "))
                .check(PRODUCT);
    }

    @Test
    void kernelInternalsAreUsedInOnePackageAtMost() {
        assertThat(PRODUCT.stream()
                        .filter(user -> user.getDirectDependenciesFromSelf().stream()
                                .map(dependency -> dependency.getTargetClass().getPackageName())
                                .anyMatch(name -> name.startsWith("io.delta.") && name.contains(".internal")))
                        .map(user -> user.getPackageName())
                        .distinct())
                .hasSizeLessThanOrEqualTo(1);
    }

    @Test
    void onlyTheSinksBuilderIsPublicApi() {
        classes().should().resideInAnyPackage("io.alluvium.internal..", API).check(PRODUCT);
    }

    @Test
    void thePublicApiExposesNoInternalType() {
        assertThat(PRODUCT.stream()
                        .filter(type -> type.getPackageName().equals(API))
                        .flatMap(type -> type.getAllMembers().stream())
                        .filter(member -> member.getModifiers().contains(PUBLIC)
                                || member.getModifiers().contains(PROTECTED))
                        .flatMap(member ->
                                Stream.concat(Stream.of(member.getOwner()), member.getAllInvolvedRawTypes().stream()))
                        .map(type -> type.getName()))
                .contains(API + ".AlluviumSink")
                .noneMatch(name -> name.startsWith("io.alluvium.internal."));
    }

    @Test
    void everyPackageIsNullMarked() {
        assertThat(PRODUCT.stream()
                        .map(type -> type.getPackage())
                        .distinct()
                        .filter(found -> !found.isAnnotatedWith(NullMarked.class)))
                .isEmpty();
    }
}
