package io.alluvium.examples;

import org.apache.flink.table.api.EnvironmentSettings;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.table.utils.EncodingUtils;

/** Keeps a count of 1,000 orders for each of 10 customers up to date. */
public final class SqlExample {
    private SqlExample() {}

    public static void main(String[] arguments) throws Exception {
        TableEnvironment sql = TableEnvironment.create(EnvironmentSettings.inStreamingMode());
        sql.getConfig().set("execution.checkpointing.interval", "10s");
        sql.executeSql("""
                CREATE TABLE orders (id BIGINT) WITH (
                  'connector' = 'datagen',
                  'fields.id.kind' = 'sequence', 'fields.id.start' = '1', 'fields.id.end' = '1000')""");
        sql.executeSql("""
                CREATE TABLE totals (customer BIGINT, orders BIGINT, PRIMARY KEY (customer) NOT ENFORCED) WITH (
                  'connector' = 'alluvium',
                  'path' = '%s')""".formatted(EncodingUtils.escapeSingleQuotes(arguments[0])));

        sql.executeSql("INSERT INTO totals SELECT id % 10, COUNT(*) FROM orders GROUP BY id % 10")
                .await();
    }
}
