package io.alluvium.flink;

import static org.assertj.core.api.Assertions.assertThat;

import io.alluvium.flink.testing.Flink;
import io.alluvium.flink.testing.Payment;
import io.alluvium.internal.table.testing.KernelReader;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.stream.LongStream;
import org.apache.avro.generic.GenericRecord;
import org.apache.avro.generic.GenericRecordBuilder;
import org.apache.avro.util.ClassSecurityValidator;
import org.apache.flink.formats.avro.typeutils.AvroTypeInfo;
import org.apache.flink.formats.avro.typeutils.GenericRecordAvroTypeInfo;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class AvroSinkIT {
    @TempDir
    Path folder;

    /** Flink's serializer has Avro look the class up by name, which Avro does only for those that it trusts. */
    @BeforeAll
    static void trustTheRecordClass() {
        ClassSecurityValidator.setGlobal(ClassSecurityValidator.composite(
                ClassSecurityValidator.getGlobal(),
                ClassSecurityValidator.builder().add(Payment.class).build()));
    }

    @Test
    void genericAndSpecificRecordsUpsertAndDeleteInOneTable() throws Exception {
        StreamExecutionEnvironment flink = Flink.environment();
        AlluviumSink.forGenericRecords(folder.toString(), Payment.SCHEMA$)
                .primaryKey("id")
                .attachTo(flink.fromSequence(0, 9)
                        .map(AvroSinkIT::generic, new GenericRecordAvroTypeInfo(Payment.SCHEMA$)));
        Flink.submit(flink).succeeds();

        AlluviumSink.forSpecificRecords(folder.toString(), Payment.class)
                .deleteWhen(payment -> payment.id.toString().equals("p9"))
                .attachTo(flink.fromSequence(5, 9).map(AvroSinkIT::specific, new AvroTypeInfo<>(Payment.class)));
        Flink.submit(flink).succeeds();

        assertThat(KernelReader.read(folder))
                .containsExactlyInAnyOrderElementsOf(LongStream.range(0, 9)
                        .mapToObj(id -> List.<Object>of("p" + id, Instant.ofEpochMilli(id < 5 ? id : 1000 * id)))
                        .toList());
    }

    private static GenericRecord generic(long id) {
        return new GenericRecordBuilder(Payment.SCHEMA$)
                .set("id", "p" + id)
                .set("paid", id)
                .build();
    }

    private static Payment specific(long id) {
        Payment payment = new Payment();
        payment.id = "p" + id;
        payment.paid = Instant.ofEpochSecond(id);
        return payment;
    }
}
