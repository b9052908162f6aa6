package io.alluvium.internal.deltalog.versions;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;

/** Takes the actions of a commit or a checkpoint as they are read. */
interface ActionSink {
    /** @param kind the action's name in the protocol, such as {@code add} */
    void accept(String kind, ObjectNode body) throws IOException;
}
