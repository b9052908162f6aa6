package io.alluvium.internal.schemas.changes;

/**
 * What a message's key has said of itself.
 *
 * @param count of its fields, which are a Debezium source's key
 * @param named whether it called the primary key's columns by their names; any other may be the id of something else
 */
record KeyFields(int count, boolean named) {
    static final KeyFields LONE_VALUE = new KeyFields(1, false);
}
