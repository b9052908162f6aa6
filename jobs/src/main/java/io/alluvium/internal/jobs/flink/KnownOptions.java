package io.alluvium.internal.jobs.flink;

import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.flink.client.cli.ArtifactFetchOptions;
import org.apache.flink.client.cli.ClientOptions;
import org.apache.flink.configuration.BlobServerOptions;
import org.apache.flink.configuration.CheckpointingOptions;
import org.apache.flink.configuration.CleanupOptions;
import org.apache.flink.configuration.ClusterOptions;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.CoreOptions;
import org.apache.flink.configuration.DeploymentOptions;
import org.apache.flink.configuration.ExecutionOptions;
import org.apache.flink.configuration.HeartbeatManagerOptions;
import org.apache.flink.configuration.JobManagerOptions;
import org.apache.flink.configuration.NettyShuffleEnvironmentOptions;
import org.apache.flink.configuration.PipelineOptions;
import org.apache.flink.configuration.ResourceManagerOptions;
import org.apache.flink.configuration.RestOptions;
import org.apache.flink.configuration.RestartStrategyOptions;
import org.apache.flink.configuration.RpcOptions;
import org.apache.flink.configuration.StateRecoveryOptions;
import org.apache.flink.configuration.TaskManagerOptions;
import org.apache.flink.configuration.WebOptions;

/** The options that Flink's core defines. */
final class KnownOptions {
    private static final List<Class<?>> DEFINITIONS = List.of(
            ArtifactFetchOptions.class,
            BlobServerOptions.class,
            CheckpointingOptions.class,
            CleanupOptions.class,
            ClientOptions.class,
            ClusterOptions.class,
            CoreOptions.class,
            DeploymentOptions.class,
            ExecutionOptions.class,
            HeartbeatManagerOptions.class,
            JobManagerOptions.class,
            NettyShuffleEnvironmentOptions.class,
            PipelineOptions.class,
            ResourceManagerOptions.class,
            RestOptions.class,
            RestartStrategyOptions.class,
            RpcOptions.class,
            StateRecoveryOptions.class,
            TaskManagerOptions.class,
            WebOptions.class);

    /** Older names are keys too. */
    static final Map<String, ConfigOption<?>> BY_KEY = byKey();

    private KnownOptions() {}

    private static Map<String, ConfigOption<?>> byKey() {
        Map<String, ConfigOption<?>> known = new HashMap<>();
        for (Class<?> definitions : DEFINITIONS) {
            for (ConfigOption<?> option : definedIn(definitions)) {
                known.put(option.key(), option);
                option.fallbackKeys().forEach(older -> known.putIfAbsent(older.getKey(), option));
            }
        }
        return Map.copyOf(known);
    }

    private static List<ConfigOption<?>> definedIn(Class<?> definitions) {
        List<ConfigOption<?>> options = new ArrayList<>();
        for (Field field : definitions.getFields()) {
            try {
                if (field.get(null) instanceof ConfigOption<?> option) {
                    options.add(option);
                }
            } catch (IllegalAccessException e) {
                throw new LinkageError("A public field is closed", e);
            }
        }
        return options;
    }
}
