package io.alluvium.internal.storage;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Ascii;
import com.google.common.base.Splitter;
import com.google.common.base.Throwables;
import com.google.common.io.Resources;
import io.alluvium.internal.errors.Problem;
import io.alluvium.internal.errors.UsageException;
import java.io.IOException;
import java.net.URL;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.stream.Collectors;

/** The classes that are registered for {@link Schemes}. A service loader could not give them their location. */
final class Storages {
    private static final Splitter NAMES = Splitter.onPattern("#.*|\\s").omitEmptyStrings();
    private static final Map<String, Class<? extends Storage>> BY_SCHEME = registered();

    private Storages() {}

    static boolean has(String scheme) {
        return BY_SCHEME.containsKey(Ascii.toLowerCase(scheme));
    }

    static Storage open(TableLocation location) {
        String scheme = location.uri().getScheme();
        Class<? extends Storage> type = BY_SCHEME.get(Ascii.toLowerCase(scheme));
        if (type == null) {
            String others = BY_SCHEME.values().stream()
                    .distinct()
                    .map(each -> " or " + each.getAnnotation(Schemes.class).pattern())
                    .collect(Collectors.joining());
            throw new UsageException(Problem.of("Cannot open %s: %s:// storage is not supported.", location, scheme)
                    .remedy("Give a local path%s.", others));
        }
        try {
            return type.getConstructor(TableLocation.class).newInstance(location);
        } catch (ReflectiveOperationException e) {
            Throwables.throwIfUnchecked(e.getCause() == null ? e : e.getCause());
            throw new IllegalStateException(e);
        }
    }

    private static Map<String, Class<? extends Storage>> registered() {
        Map<String, Class<? extends Storage>> types = new LinkedHashMap<>();
        ClassLoader loader = Storage.class.getClassLoader();
        try {
            for (URL list : Collections.list(loader.getResources("META-INF/services/" + Storage.class.getName()))) {
                for (String name : NAMES.split(Resources.toString(list, UTF_8))) {
                    Class<? extends Storage> type = loader.loadClass(name).asSubclass(Storage.class);
                    for (String scheme : type.getAnnotation(Schemes.class).value()) {
                        types.put(scheme, type);
                    }
                }
            }
        } catch (IOException | ClassNotFoundException e) {
            throw new IllegalStateException(e);
        }
        return types;
    }
}
