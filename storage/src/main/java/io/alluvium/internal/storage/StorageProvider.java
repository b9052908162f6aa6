package io.alluvium.internal.storage;

import com.google.common.base.Ascii;
import java.util.Optional;
import java.util.ServiceLoader;
import java.util.Set;
import java.util.stream.Stream;

/** Opens the tables whose URIs have certain schemes. A line in {@code META-INF/services} registers it. */
public interface StorageProvider {
    /** In lower case. */
    Set<String> schemes();

    /** How a location is written, such as {@code s3://BUCKET/FOLDER}. */
    String pattern();

    Storage open(TableLocation location);

    static Stream<StorageProvider> all() {
        return ServiceLoader.load(StorageProvider.class, StorageProvider.class.getClassLoader()).stream()
                .map(ServiceLoader.Provider::get);
    }

    static Optional<StorageProvider> of(String scheme) {
        return all().filter(provider -> provider.schemes().contains(Ascii.toLowerCase(scheme)))
                .findFirst();
    }
}
