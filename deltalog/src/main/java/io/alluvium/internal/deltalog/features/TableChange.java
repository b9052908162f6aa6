package io.alluvium.internal.deltalog.features;

import io.alluvium.internal.deltalog.Metadata;
import io.alluvium.internal.deltalog.Protocol;
import io.alluvium.internal.storage.TableLocation;

/**
 * What a commit makes of a table, as features see it.
 *
 * @param before the metadata of the version that it follows
 * @param protocol the table's afterwards, changed or not, as is {@code metadata}
 */
public record TableChange(TableLocation table, Metadata before, Protocol protocol, Metadata metadata) {
    boolean changesSchema() {
        return !before.schemaString().equals(metadata.schemaString());
    }

    TableChange with(Metadata amended) {
        return new TableChange(table, before, protocol, amended);
    }
}
