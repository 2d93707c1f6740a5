package dev.thaw.benchmarks.peers;

import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.table.api.TableResult;
import org.apache.flink.table.catalog.CatalogDescriptor;

/** The Flink SQL of a step, which is the same for every engine but for its options. */
final class Session {
  private final Step step;
  private final TableEnvironment flink;

  Session(Step step, Path warehouse) {
    this.step = step;
    flink = TableEnvironment.create(settings(step));
    flink.createCatalog(
        "lake", CatalogDescriptor.of("lake", Configuration.fromMap(catalog(step, warehouse))));
    flink.useCatalog("lake");
    flink.executeSql("CREATE DATABASE IF NOT EXISTS db");
    flink.useDatabase("db");
  }

  private static Map<String, String> catalog(Step step, Path warehouse) {
    Map<String, String> options = new HashMap<>(Map.of("type", step.engine().type()));
    ObjectStore.Access store = ObjectStore.Access.ofThisStep();
    if (store != null) {
      options.putAll(store.connect(step.engine(), warehouse));
      return options;
    } else if (step.engine() == Engine.ICEBERG) {
      options.put("catalog-type", "hadoop");
    }
    options.put("warehouse", warehouse.toString());
    return options;
  }

  private static Configuration settings(Step step) {
    Map<String, String> settings = new HashMap<>();
    Stream.of("jobmanager.bind-host", "taskmanager.bind-host", "rest.bind-address")
        .forEach(key -> settings.put(key, "127.0.0.1"));
    settings.put(
        "parallelism.default",
        String.valueOf(step.task() == Step.Task.COMMIT ? 1 : Orders.PARALLELISM));
    settings.put("pipeline.object-reuse", "true");
    settings.put("restart-strategy.type", "none");
    settings.put("table.exec.iceberg.infer-source-parallelism", "false");
    settings.put("table.exec.sink.upsert-materialize", "none");
    if (step.task() == Step.Task.SCAN || step.task() == Step.Task.COMPACT) {
      settings.put("execution.runtime-mode", "batch");
      settings.put("table.dml-sync", String.valueOf(step.task() == Step.Task.COMPACT));
    } else {
      String usual = step.orders().spansYear() ? "1 s" : "5 s";
      settings.put(
          "execution.checkpointing.interval", step.task() == Step.Task.COMMIT ? "10 ms" : usual);
      settings.put(
          "execution.checkpointing.dir",
          Path.of(System.getProperty("java.io.tmpdir"), "checkpoints").toUri().toString());
    }
    if (step.orders().spansYear()) {
      // Otherwise an engine whose checkpoint takes over a second would do nothing but checkpoints.
      settings.put("execution.checkpointing.min-pause", "1 s");
    }
    if (step.task() == Step.Task.COMMIT) {
      settings.put("metrics.reporter.commits.factory.class", CommitTimes.class.getName());
      settings.put("metrics.reporter.commits.interval", "5 ms");
    }
    if (step.engine() == Engine.ICEBERG && step.orders().spansYear()) {
      settings.put("table.exec.iceberg.use-v2-sink", "true");
      settings.put("flink-maintenance.rewrite.enabled", "true");
      settings.put("flink-maintenance.expire-snapshots.enabled", "true");
    }
    return Configuration.fromMap(settings);
  }

  void createTable(String options) {
    Engine engine = step.engine();
    String all =
        join(
            engine.tableOptions,
            step.keyed() ? engine.keyedTableOptions : "",
            step.orders().spansYear() ? engine.partitionedTableOptions : "",
            step.orders().merging().options,
            options);
    String definition =
        hasDayColumn()
            ? "(" + columnsAndDay(step.keyed()) + ") PARTITIONED BY (dt)"
            : "(" + columns(step.keyed()) + ")";
    flink.executeSql(
        "CREATE TABLE orders " + definition + (all.isEmpty() ? "" : " WITH (" + all + ")"));
  }

  /** The peers cannot partition by a transform in Flink SQL, and want the day in the key. */
  private boolean hasDayColumn() {
    return step.orders().spansYear() && step.engine() != Engine.THAW;
  }

  TableResult write() {
    createTable(step.options());
    return insertGenerated("orders");
  }

  TableResult generate() {
    declare("nowhere", "blackhole", columns(false));
    return insertGenerated("nowhere");
  }

  private TableResult insertGenerated(String target) {
    declare("input", "benchmark", columns(step.keyed() && step.orders().merging() == Merging.NONE));
    return flink.executeSql(
        "INSERT INTO %s SELECT *%s FROM `input`"
            .formatted(target, hasDayColumn() ? ", CAST(ordered_at AS DATE)" : ""));
  }

  TableResult read() {
    String options =
        step.task() == Step.Task.SCAN
            ? step.options()
            : join(step.engine().changelogOptions, step.options());
    boolean upserts = step.task() == Step.Task.READ_UPSERTS;
    // Without the table's whole key, Flink would keep every row in state.
    boolean withDay = upserts && hasDayColumn();
    declare("checked", "benchmark", withDay ? columnsAndDay(true) : columns(upserts));
    return flink.executeSql(
        "INSERT INTO checked SELECT "
            + Orders.NAMES
            + (withDay ? ", dt" : "")
            + " FROM orders"
            + (options.isEmpty() ? "" : " /*+ OPTIONS(" + options + ") */"));
  }

  TableResult lookUp() {
    flink.executeSql(
        "CREATE TEMPORARY TABLE probes (id %s NOT NULL, t AS PROCTIME()) WITH ('connector'='benchmark')"
            .formatted(step.orders().idType()));
    declare("checked", "benchmark", columns(false));
    return flink.executeSql(
        "INSERT INTO checked SELECT /*+ LOOKUP('table'='o', 'shuffle'='true') */ o.* FROM probes p"
            + " JOIN orders FOR SYSTEM_TIME AS OF p.t o ON o.id = p.id");
  }

  TableResult compact() {
    return flink.executeSql(
        step.engine() == Engine.THAW
            ? "CALL sys.rewrite_data_files(`table` => 'db.orders', options => 'rewrite-all=true')"
            : "CALL sys.compact(`table` => 'db.orders')");
  }

  private void declare(String name, String connector, String columns) {
    flink.executeSql(
        "CREATE TEMPORARY TABLE `%s` (%s) WITH ('connector'='%s')"
            .formatted(name, columns, connector));
  }

  private String columns(boolean keyed) {
    return step.orders().columns() + (keyed ? ", PRIMARY KEY (id) NOT ENFORCED" : "");
  }

  private String columnsAndDay(boolean keyed) {
    return columns(false) + ", dt DATE" + (keyed ? ", PRIMARY KEY (id, dt) NOT ENFORCED" : "");
  }

  private static String join(String... options) {
    return Stream.of(options).filter(part -> !part.isEmpty()).collect(Collectors.joining(", "));
  }
}
