package io.alluvium.internal.sink.metrics;

import io.alluvium.internal.storage.TableLocation;
import org.apache.flink.metrics.MetricGroup;

/** Where the metrics go that have no standard name in Flink. */
public final class MetricGroups {
    private MetricGroups() {}

    public static MetricGroup own(MetricGroup operator) {
        return operator.addGroup("alluvium");
    }

    /** Reporters make a label of the table. */
    public static MetricGroup ofTable(MetricGroup operator, TableLocation table) {
        return own(operator).addGroup("table", table.toString());
    }
}
