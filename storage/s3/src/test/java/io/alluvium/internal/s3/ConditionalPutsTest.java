package io.alluvium.internal.s3;

import static io.alluvium.internal.s3.MemoryS3.error;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.alluvium.internal.errors.AlluviumException;
import io.alluvium.internal.storage.Storage;
import java.io.IOException;
import org.junit.jupiter.api.Test;

class ConditionalPutsTest {
    private final MemoryS3 s3 = new MemoryS3();
    private final Storage storage = s3.storage("lake");

    @Test
    void aBucketIsProvenOnceAndTheProofLeavesNothing() throws IOException {
        storage.createIfAbsent("first", new byte[1]);
        s3.requests.clear();
        storage.createIfAbsent("second", new byte[1]);

        assertThat(s3.requests).containsExactly("PUT t/second");
        assertThat(s3.objects).containsOnlyKeys("t/first", "t/second");
    }

    @Test
    void aStoreThatRejectsOrIgnoresTheConditionIsRefusedBeforeAnyFile() {
        s3.fail("PUT", error(501, "NotImplemented"));
        assertThatThrownBy(() -> storage.create("file")).hasMessageContaining("does not support conditional puts");

        s3.ignoresConditions = true;
        assertThatThrownBy(() -> storage.create("file")).hasMessageContaining("ignores conditional puts");
        assertThat(s3.objects).isEmpty();
    }

    @Test
    void aPutThatMeetsItsOwnFirstAttemptHasWon() throws IOException {
        s3.failAfter("PUT t/name", error(412, "PreconditionFailed", 2));

        assertThat(storage.createIfAbsent("name", new byte[1])).isTrue();
    }

    @Test
    void aPutThatCollidesWithOneThatThenFailsIsSentAgain() throws IOException {
        s3.fail("PUT t/name", error(409, "ConditionalRequestConflict"));

        assertThat(storage.createIfAbsent("name", new byte[1])).isTrue();
        assertThat(s3.objects).containsOnlyKeys("t/name");
    }

    @Test
    void aRefusalIsFinalOnlyIfNoEarlierAttemptCanHaveLanded() {
        s3.fail("PUT t/name", error(403, "AccessDenied"));
        assertThatThrownBy(() -> storage.createIfAbsent("name", new byte[1])).isInstanceOf(AlluviumException.class);

        s3.fail("PUT t/name", error(403, "AccessDenied", 2));
        assertThatThrownBy(() -> storage.createIfAbsent("name", new byte[1])).isInstanceOf(IOException.class);

        s3.failAfter("PUT t/name", error(412, "PreconditionFailed", 2));
        s3.fail("HEAD t/name", error(403, ""));
        assertThatThrownBy(() -> storage.createIfAbsent("name", new byte[1])).isInstanceOf(IOException.class);
    }
}
