package io.alluvium.internal.jobs.ingest;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.alluvium.internal.errors.AlluviumException;
import io.alluvium.internal.kafka.testing.MemoryCluster;
import io.alluvium.internal.kafka.testing.MemoryLog;
import io.alluvium.internal.table.TableDefinition;
import io.alluvium.internal.table.testing.Tables;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What is found out from a topic's messages and its table before anything is changed. */
class TopicPlannerTest {
    private static final String SCHEMA = """
            {"type":"record","name":"R","fields":[{"name":"%s","type":"long"}]}""";

    @TempDir
    Path schemas;

    private Pouring pouring;
    private MemoryCluster cluster;
    private MemoryLog log;

    @BeforeEach
    void createTopic(@TempDir Path folder) {
        pouring = new Pouring(folder);
        cluster = pouring.cluster();
        log = cluster.create("t", 1);
    }

    @Test
    void anEmptyTopicGetsNoTableUnlessItsSchemaIsDeclared() throws Exception {
        pouring.submit();
        assertThat(pouring.notices())
                .singleElement()
                .asString()
                .endsWith("Its table is created with the first good message.");
        pouring.catchUp();
        assertThat(pouring.notices()).singleElement().asString().endsWith("No table is created.");
        assertThat(pouring.table().exists()).isFalse();

        pouring.submit(schemaOf("id"));
        assertThat(pouring.table().snapshot().schema().names()).containsExactly("id");
    }

    @Test
    void badMessagesAloneEndABoundedRunAndALiveOneWaits() throws Exception {
        log.add("<xml/>");

        assertThatThrownBy(() -> pouring.catchUp())
                .hasMessageContainingAll("gives a column when read as json", "offset 0", "Check --format");
        pouring.submit();

        assertThat(pouring.notices()).singleElement().asString().contains("gives a column", "first good message");
        assertThat(pouring.table().exists()).isFalse();
    }

    @ParameterizedTest
    @ValueSource(strings = {"--primary-key=idd", "--columns=idd", "--where=idd > 0", "--partition-by=idd"})
    void aMisspeltFieldIsRefusedBeforeThereIsATable(String flag) {
        log.add("{\"id\":1,\"name\":\"a\"}");

        assertThatThrownBy(() -> pouring.submit(flag))
                .isInstanceOf(AlluviumException.class)
                .hasMessageContaining("idd");

        assertThat(pouring.table().exists()).isFalse();
    }

    @Test
    void aMessageThatBreaksAConstraintLeavesNoColumn() throws Exception {
        log.add("{\"id\":-1,\"junk\":true}", "{\"id\":1}");

        pouring.catchUp("--set=delta.constraints.positive=id > 0");

        assertThat(pouring.table().snapshot().schema().names()).containsExactly("id");
        assertThat(pouring.letters()).isEqualTo(1);
    }

    @Test
    void aFilterOnAFieldThatNoMessageHasShownWaitsForOne() throws Exception {
        createIds();

        pouring.submit("--where=kind = 'a'");
        assertThat(pouring.reading().offsets().topics()).isEmpty();
        assertThat(pouring.notices()).singleElement().asString().contains("has no message yet");

        log.add("{\"id\":1,\"kind\":\"a\"}", "{\"id\":2,\"kind\":\"b\"}");
        pouring.catchUp("--where=kind = 'a'");
        assertThat(Tables.readIds(pouring.table())).containsExactly(1L);
    }

    @Test
    void aSchemaWithNoneOfTheTablesColumnsIsTakenForAWrongPath() {
        createIds();

        assertThatThrownBy(() -> pouring.submit(schemaOf("other"))).hasMessageContaining("has none of the columns id");
    }

    @Test
    void withoutEvolutionNoOptionMayAddAColumn() throws Exception {
        createIds();
        log.add("{\"id\":1}");

        assertThatThrownBy(() -> pouring.submit("--evolution=off", "--kafka-columns"))
                .hasMessageContaining("which --evolution off forbids");
        assertThatThrownBy(() -> pouring.submit("--evolution=off", "--columns=id", "--where=kind = 'a'"))
                .hasMessageEndingWith("Add kind to --columns.");

        pouring.catchUp("--kafka-columns");
        assertThat(pouring.table().snapshot().schema().names()).contains("_offset");
    }

    @Test
    void twoTablesCannotShareOneTopicsDeadLetters() throws Exception {
        log.addIds(1).add("bad");
        pouring.catchUp("--dead-letters=@/letters");

        assertThatThrownBy(() -> pouring.submit("--table=@/other", "--dead-letters=@/letters"))
                .hasMessageContaining("belong to another table");

        pouring.catchUp("--table=@/other", "--dead-letters=@/elsewhere");
        assertThat(pouring.table("elsewhere").snapshot().liveRows()).isEqualTo(1);
    }

    private void createIds() {
        Tables.create(pouring.table().location(), TableDefinition.of(Tables.IDS));
    }

    private String schemaOf(String field) throws IOException {
        return "--schema=" + Files.writeString(schemas.resolve("s.avsc"), SCHEMA.formatted(field));
    }
}
