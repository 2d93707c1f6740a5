package dev.thaw.simulation;

import dev.thaw.internal.base.option.TableProperty;
import dev.thaw.schema.Schema;
import dev.thaw.schema.Types;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.function.BiConsumer;

/** The table and the weather that a seed draws. */
record Scenario(
    Engine engine,
    boolean inFolder,
    String partitioning,
    Map<String, String> properties,
    double faultRate) {
  static final int KEYS = 12;
  static final List<String> REGIONS = List.of("eu", "us");
  static final List<String> PARTITIONINGS = List.of("", "", "region", "bucket(2, id)");
  private static final List<Engine> ENGINES =
      List.of(
          Engine.NO_KEY,
          Engine.LAST,
          Engine.LAST,
          Engine.LAST,
          Engine.SUM,
          Engine.NEWEST,
          Engine.PARTIAL);

  static Scenario draw(Random random) {
    Map<String, String> properties = new TreeMap<>();
    BiConsumer<String, List<Object>> choose =
        (key, values) -> properties.put(key, values.get(random.nextInt(values.size())).toString());
    choose.accept("format-version", List.of(2, 3));
    choose.accept("write.format.default", List.of("parquet", "parquet", "avro"));
    choose.accept("commit.retry.num-retries", List.of(2, 50, 50));
    choose.accept("commit.manifest.min-count-to-merge", List.of(3, 32));
    choose.accept(TableProperty.MAX_SNAPSHOTS.key(), List.of(1, 4));
    choose.accept(TableProperty.MIN_SNAPSHOT_AGE.key(), List.of(0, 3_000));
    choose.accept("write.metadata.previous-versions-max", List.of(1, 5));
    choose.accept(TableProperty.SETTLE_TIME.key(), List.of(1_000, 3_600_000));
    for (String statement : List.of("update", "delete", "merge")) {
      choose.accept("write." + statement + ".mode", List.of("copy-on-write", "merge-on-read"));
    }
    properties.put("commit.retry.min-wait-ms", "0");
    properties.put("write.parquet.compression-codec", "snappy");
    properties.put(TableProperty.ORPHAN_MIN_AGE.key(), "0");
    properties.put(TableProperty.AUTO_COMPACTION.key(), "true");
    properties.put(TableProperty.FILES_PER_TIER.key(), "2");
    Engine engine = ENGINES.get(random.nextInt(ENGINES.size()));
    properties.putAll(engine.properties());
    if (engine != Engine.NO_KEY) {
      choose.accept(TableProperty.UPSERT_DELETES.key(), List.of("equality", "position"));
    }
    return new Scenario(
        engine,
        random.nextBoolean(),
        PARTITIONINGS.get(random.nextInt(PARTITIONINGS.size())),
        properties,
        List.of(0.0, 0.003, 0.006, 0.012).get(random.nextInt(4)));
  }

  boolean keyed() {
    return engine != Engine.NO_KEY;
  }

  Schema schema() {
    Schema.Builder columns =
        Schema.builder()
            .required("id", Types.LONG)
            .optional("region", Types.STRING)
            .optional("v", Types.LONG);
    return (keyed() ? columns.primaryKey("id") : columns).build();
  }
}
