package io.alluvium.internal.deltalog.versions;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Splitter;
import io.alluvium.internal.storage.StoredFile;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class LogListingTest {
    @Test
    void aCheckpointCountsOnlyWithAllItsPartsAndWithBytes() {
        LogListing listing = LogListing.of(List.of(
                file(10, ".checkpoint.0000000001.0000000002.parquet", 1),
                file(10, ".checkpoint.0000000002.0000000002.parquet", 1),
                file(20, ".checkpoint.0000000001.0000000002.parquet", 1),
                file(20, ".checkpoint.0000000002.0000000003.parquet", 1),
                file(30, ".checkpoint.parquet", 0),
                file(40, ".crc", 1)));

        assertThat(listing.checkpoints()).containsOnlyKeys(10L);
        assertThat(listing.checkpoints().get(10L)).hasSize(2);
        assertThat(listing.latestVersion()).isEqualTo(10);
    }

    @ParameterizedTest
    @CsvSource({"0 1 2, , 0", "8 9 10 11, 10, 10", "11 12, 10, 10", "0 1 9 10 11, 10, 10", "0 1 2 3, 2, 0"})
    void theOldestVersionIsTheFirstFromWhichNoCommitIsMissing(String commits, Long checkpoint, long oldest) {
        List<StoredFile> files = new ArrayList<>();
        Splitter.on(' ').split(commits).forEach(version -> files.add(file(Long.parseLong(version), ".json", 1)));
        if (checkpoint != null) {
            files.add(file(checkpoint, ".checkpoint.parquet", 1));
        }

        assertThat(LogListing.of(files).oldestVersion()).isEqualTo(oldest);
    }

    private static StoredFile file(long version, String ending, long size) {
        return new StoredFile(LogFolder.path(version, ending), size, 0, false);
    }
}
