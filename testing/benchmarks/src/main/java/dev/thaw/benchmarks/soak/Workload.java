package dev.thaw.benchmarks.soak;

import dev.thaw.row.Change;
import dev.thaw.row.ChangeKind;
import dev.thaw.row.Row;
import dev.thaw.schema.Schema;
import dev.thaw.schema.Types;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/**
 * Seeded changes to a fixed set of keys, and the rows that they must leave. The partition is no
 * part of the key and every partition's ids span the whole range, so each equality delete is global
 * and no bound keeps it from a cold file.
 */
final class Workload {
  static final Schema SCHEMA =
      Schema.builder()
          .required("id", Types.LONG)
          .required("region", Types.INT)
          .optional("amount", Types.LONG)
          .optional("note", Types.STRING)
          .primaryKey("id")
          .build();

  private static final int REGIONS = 6;
  private static final int HOT_REGIONS = 2;
  private static final int HOT_CHANGES = 100;

  private final Random random = new Random(1);
  private final int keys;
  private final Model model;

  Workload(int keys) {
    this.keys = keys;
    this.model = new Model(keys);
  }

  /** The first commit's: every key. */
  Stream<Change> load() {
    return LongStream.range(0, keys).mapToObj(id -> upsert(id, (int) (id % REGIONS)));
  }

  /**
   * Hot rows are updated, moved and deleted. Every other commit changes a cold row, never the last
   * region's.
   */
  Stream<Change> next() {
    List<Change> changes = new ArrayList<>();
    for (int i = 0; i < HOT_CHANGES; i++) {
      long id = idIn(random.nextInt(HOT_REGIONS));
      changes.add(random.nextInt(20) == 0 ? delete(id) : upsert(id, random.nextInt(HOT_REGIONS)));
    }
    if (random.nextBoolean()) {
      int region = random.nextInt(HOT_REGIONS, REGIONS - 1);
      changes.add(upsert(idIn(region), region));
    }
    return changes.stream();
  }

  Model model() {
    return model;
  }

  private long idIn(int region) {
    return (long) random.nextInt(keys / REGIONS) * REGIONS + region;
  }

  private Change upsert(long id, int region) {
    Row row = Row.of(id, region, random.nextLong(1_000_000), Long.toHexString(random.nextLong()));
    model.put(row);
    return new Change(ChangeKind.INSERT, row);
  }

  private Change delete(long id) {
    Row key = Row.of(id, 0, null, null);
    model.remove(key);
    return new Change(ChangeKind.DELETE, key);
  }
}
