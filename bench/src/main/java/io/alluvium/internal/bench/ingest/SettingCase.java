package io.alluvium.internal.bench.ingest;

import static com.google.common.base.Preconditions.checkState;
import static io.alluvium.internal.bench.workload.Workload.START_UP_ROWS;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ListMultimap;
import io.alluvium.internal.bench.frame.Bench;
import io.alluvium.internal.bench.frame.Case;
import io.alluvium.internal.bench.frame.Comparison;
import io.alluvium.internal.bench.frame.Figures;
import io.alluvium.internal.bench.workload.Lineitem;
import io.alluvium.internal.storage.TableLocation;
import io.alluvium.internal.table.Table;
import io.alluvium.internal.table.TableSnapshot;
import io.alluvium.internal.table.mirror.Published;
import io.alluvium.internal.table.settings.Setting;
import io.alluvium.internal.table.settings.Settings;
import java.io.IOException;
import java.util.List;
import java.util.function.Predicate;

/**
 * Alluvium alone pours one topic into a plain table, and into one that has a setting on.
 *
 * @param tookEffect whether a table shows what the setting does
 */
public record SettingCase(
        String name, String description, Setting<Boolean> setting, Predicate<TableSnapshot> tookEffect)
        implements Case {
    public static Case rowTracking() {
        return new SettingCase(
                "row-tracking",
                "What row tracking adds to the ingest of lineitem",
                Settings.ROW_TRACKING,
                table -> table.files().stream().allMatch(file -> file.baseRowId() != null));
    }

    public static Case iceberg() {
        return new SettingCase(
                "iceberg",
                "What Iceberg's metadata adds to the ingest of lineitem",
                Settings.ICEBERG,
                table -> Published.of(table.table()).deltaVersion() == table.version());
    }

    @Override
    public void run(Bench bench) throws Exception {
        int rows = bench.scaled(12_000_000);
        ListMultimap<Boolean, Double> net = ArrayListMultimap.create();
        ListMultimap<Boolean, Double> startUp = ArrayListMultimap.create();
        for (int run = 0; run < 2 * bench.repeats(); run++) {
            boolean on = run % 2 == 1;
            double least = pour(bench, START_UP_ROWS, on);
            startUp.put(on, least);
            net.put(on, pour(bench, rows, on) - least);
        }
        System.out.printf("%,d rows. Net figures leave out a run of %,d.%n%n", rows, START_UP_ROWS);
        Comparison comparison = new Comparison(setting.key(), "start-up CPU s", "net CPU s", "net CPU to plain");
        for (boolean on : List.of(false, true)) {
            Figures seconds = new Figures(net.get(on));
            comparison.add(
                    on, new Figures(startUp.get(on)), seconds, seconds.median() / new Figures(net.get(false)).median());
        }
        comparison.print();
    }

    /** Returns the CPU seconds. */
    private double pour(Bench bench, int rows, boolean on) throws IOException, InterruptedException {
        List<String> options = List.of("--set=" + setting.key() + "=" + on);
        IngestRun run = IngestRun.of(bench, Ingester.ALLUVIUM, new Lineitem(), rows, null, options);
        TableSnapshot table =
                Table.open(TableLocation.of(Ingester.table(run.launcher()))).snapshot();
        checkState(tookEffect.test(table) == on, "the table is not as %s asks", options);
        return run.usage().cpuSeconds();
    }
}
