package dev.thaw.benchmarks.peers;

import dev.thaw.benchmarks.peers.Step.Task;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** The workloads: the steps to run, in order, and the rows of the report that they add up to. */
final class Suite {
  static final int ROWS_PER_COMMIT = 100;
  static final List<String> PARTS =
      List.of(
          "append",
          "uniform",
          "skewed",
          "string",
          "index-dense",
          "index-uuid",
          "year",
          "year-minio",
          "year-20m",
          "year-20m-minio",
          "growth",
          "commits",
          "follow",
          "latency");

  private static final String WRITE_ONLY = "'write-only'='true'";
  private static final String BY_POSITION = "'write.upsert.deletes'='position'";
  private static final String VECTORS = "'deletion-vectors.enabled'='true'";
  private static final String LOOKUP_CHANGELOG = "'changelog-producer'='lookup'";

  /** A row of the report, with the sum of its steps' figures. */
  record Entry(String workload, String contender, List<Step> steps) {}

  private final int divisor;
  private final boolean usesObjectStore;
  private final Set<Step> steps = new LinkedHashSet<>();
  private final List<Entry> entries = new ArrayList<>();

  /** One of the {@link #PARTS}, with its numbers of rows and commits divided. */
  Suite(String part, int divisor) {
    this.divisor = divisor;
    this.usesObjectStore = part.endsWith("-minio");
    switch (part) {
      case "append" -> append();
      case "uniform", "skewed", "string" -> upsert(part);
      case "index-dense" -> index("dense", Orders.Ids.NUMBER);
      case "index-uuid" -> index("UUID", Orders.Ids.UUID);
      case "year" -> year(" over a year", 10);
      case "year-minio" -> year(" over a year, on MinIO", 4);
      case "year-20m" -> {
        for (Engine engine : Engine.values()) {
          yearOfUpserts(" of 20M keys", engine, recent(20, 10));
        }
      }
      // The peers take too long there for a tenth of the keys.
      case "year-20m-minio" -> yearOfUpserts(" of 20M keys, on MinIO", Engine.THAW, recent(20, 4));
      case "growth" -> growth();
      case "commits" -> commits();
      case "follow" -> follow();
      case "latency" -> latency();
      default ->
          throw new IllegalArgumentException(
              "There is no part '" + part + "'. Choose from " + PARTS + ".");
    }
  }

  boolean usesObjectStore() {
    return usesObjectStore;
  }

  List<Step> steps() {
    return List.copyOf(steps);
  }

  List<Entry> entries() {
    return entries;
  }

  private void append() {
    Orders orders = Orders.ascending(10_000_000 / divisor);
    add("Append", "blackhole", Step.write(Engine.THAW, orders, "none", "").then(Task.GENERATE, ""));
    for (Engine engine : Engine.values()) {
      Step write =
          Step.write(engine, orders, engine.label(), engine == Engine.PAIMON ? WRITE_ONLY : "");
      add("Append", engine.label(), write);
      add("Scan of the append table", engine.label(), write.then(Task.SCAN, ""));
    }
  }

  private void upsert(String keys) {
    Orders orders =
        upserts(
            keys.equals("skewed") ? Orders.Keys.SKEWED : Orders.Keys.UNIFORM,
            keys.equals("string") ? Orders.Ids.STRING : Orders.Ids.NUMBER);
    Step thaw = Step.write(Engine.THAW, orders, "thaw", "");
    Step small = Step.write(Engine.THAW, orders, "small", "").onSmallHeap();
    Step iceberg = Step.write(Engine.ICEBERG, orders, "iceberg", "");
    Step paimon = Step.write(Engine.PAIMON, orders, "paimon", WRITE_ONLY);
    Step lookup = Step.write(Engine.PAIMON, orders, "lookup", LOOKUP_CHANGELOG);

    String workload = "Upsert, " + keys + " keys";
    add(workload, "blackhole", thaw.then(Task.GENERATE, ""));
    add(workload, "Thaw", thaw);
    add(workload, "Iceberg", iceberg);
    add(workload, "Paimon", paimon);
    add(workload, "Thaw, 512 MB", small);

    workload = "Changelog in upsert mode, " + keys + " keys";
    addUpsertChangelog(workload, thaw);
    addUpsertChangelog(workload, paimon);

    workload = "Write, then read before-images, " + keys + " keys";
    add(workload, "Thaw", thaw, thaw.then(Task.READ_BEFORE_IMAGES, ""));
    add(
        workload,
        "Paimon, normalized",
        paimon,
        paimon.then(Task.READ_BEFORE_IMAGES, "").onLargeHeap());
    add(workload, "Paimon, lookup", lookup, lookup.then(Task.READ_BEFORE_IMAGES, ""));

    workload = "Scan of the upsert table, " + keys + " keys";
    add(
        workload,
        "Thaw, 512 MB, Iceberg's table",
        iceberg.then(Task.SCAN, "").by(Engine.THAW).onSmallHeap());
    add(workload, "Iceberg", iceberg.then(Task.SCAN, "").onLargeHeap());
    add(workload, "Thaw, 512 MB, own table", small.then(Task.SCAN, "").onSmallHeap());
    add(workload, "Paimon", paimon.then(Task.SCAN, ""));
    // Other tables with the same rows, since a step runs only once.
    steps.add(thaw.then(Task.COMPACT, ""));
    add(workload, "Thaw, 512 MB, compacted", thaw.then(Task.SCAN, "").onSmallHeap());
    steps.add(lookup.then(Task.COMPACT, ""));
    add(workload, "Paimon, compacted", lookup.then(Task.SCAN, ""));
  }

  private Orders upserts(Orders.Keys style, Orders.Ids ids) {
    return new Orders(10_000_000 / divisor, 2_000_000 / divisor, style, ids, Merging.NONE);
  }

  /** What rests on the key index, beside Paimon's counterparts. */
  private void index(String keys, Orders.Ids ids) {
    Orders orders = upserts(Orders.Keys.UNIFORM, ids);
    Step files = Step.write(Engine.THAW, orders, "files", BY_POSITION);
    Step vectors =
        Step.write(Engine.THAW, orders, "vectors", BY_POSITION + ", 'format-version'='3'");
    Step equality = Step.write(Engine.THAW, orders, "equality", "");
    Step paimon = Step.write(Engine.PAIMON, orders, "paimon", VECTORS);
    // With deletion vectors too, its changelog did not add up to the table's rows.
    Step lookup = Step.write(Engine.PAIMON, orders, "lookup", LOOKUP_CHANGELOG);

    String workload = "Upsert by position, " + keys + " keys";
    add(workload, "Thaw, format 2", files);
    add(workload, "Thaw, format 3", vectors);
    add(workload, "Paimon", paimon);
    steps.add(files.then(Task.SCAN, ""));

    workload = "Write, then read before-images, " + keys + " keys";
    addWithChangelog(workload, "Thaw, by position", vectors);
    addWithChangelog(workload, "Thaw, by equality", equality);
    addWithChangelog(workload, "Paimon", lookup);

    workload = "Lookup join, " + keys + " keys";
    add(workload, "Thaw", vectors.then(Task.LOOKUP, ""));
    // Its lookup join ignores deletion vectors, and so finds deleted rows until they are gone.
    steps.add(paimon.then(Task.COMPACT, ""));
    add(workload, "Paimon, compacted", paimon.then(Task.LOOKUP, ""));

    for (Merging merging : List.of(Merging.PARTIAL_UPDATE, Merging.AGGREGATION)) {
      String name = merging == Merging.AGGREGATION ? "Aggregation" : "Partial update";
      workload = name + " and its changelog, " + keys + " keys";
      Orders merged = orders.with(merging);
      addWithChangelog(workload, "Thaw", Step.write(Engine.THAW, merged, "thaw-" + merging, ""));
      addWithChangelog(
          workload,
          "Paimon",
          Step.write(Engine.PAIMON, merged, "paimon-" + merging, LOOKUP_CHANGELOG));
    }
  }

  private void addWithChangelog(String workload, String contender, Step write) {
    add(workload, contender, write, write.then(Task.READ_BEFORE_IMAGES, ""));
  }

  /** A year of day partitions, one-second checkpoints, and each engine's own maintenance. */
  private void year(String where, int millionChanges) {
    int rows = 10_000_000 / divisor;
    Orders inserts = new Orders(rows, rows, Orders.Keys.YEAR, Orders.Ids.UUID, Merging.NONE);
    for (Engine engine : Engine.values()) {
      Step append = Step.write(engine, inserts, engine.label() + "-append", "");
      add("Append" + where, engine.label(), append);
      add("Scan of the appends" + where, engine.label(), append.then(Task.SCAN, ""));
      Step upsert = yearOfUpserts(where, engine, recent(2, millionChanges));
      if (!usesObjectStore) {
        addUpsertChangelog("Changelog in upsert mode" + where, upsert);
      }
    }
  }

  /** Adds the write and a scan, and returns the write. */
  private Step yearOfUpserts(String where, Engine engine, Orders orders) {
    // Paimon advises 200 MB or more for a bucket, and a day has far less.
    Step upsert =
        Step.write(engine, orders, engine.label(), engine == Engine.PAIMON ? "'bucket'='1'" : "");
    add("Upsert" + where, engine.label(), upsert);
    add("Scan of the upserts" + where, engine.label(), upsert.then(Task.SCAN, ""));
    return upsert;
  }

  /** The sink takes deletes that hold only a key. Iceberg's connector has no changelog. */
  private void addUpsertChangelog(String workload, Step write) {
    if (write.engine() == Engine.PAIMON) {
      add(workload, "Paimon", write.then(Task.READ_UPSERTS, ""));
    } else if (write.engine() == Engine.THAW) {
      String mode = "'changelog-mode'='upsert'";
      add(workload, "Thaw", write.then(Task.READ_UPSERTS, mode));
      add(
          workload,
          "Thaw, key-only deletes",
          write.then(Task.READ_UPSERTS, mode + ", 'key-only-deletes'='true'"));
    }
  }

  private void growth() {
    for (int millions : List.of(2, 20)) {
      Step write =
          Step.write(Engine.THAW, recent(millions, 40), "rows-" + millions, "").onHeapOf(1024);
      add("Upsert over a year on 1 GB", "Thaw, " + millions + "M rows", write);
      steps.add(write.then(Task.SCAN, "").onHeapOf(1024));
    }
  }

  /** Loads the keys, and then changes them. */
  private Orders recent(int millionKeys, int millionChanges) {
    int keys = millionKeys * 1_000_000 / divisor;
    return new Orders(
        keys + millionChanges * 1_000_000 / divisor,
        keys,
        Orders.Keys.RECENT,
        Orders.Ids.UUID,
        Merging.NONE);
  }

  private void commits() {
    Orders orders = Orders.ascending(2000 / Math.min(divisor, 100) * ROWS_PER_COMMIT);
    for (Engine engine : Engine.values()) {
      Step write = Step.write(engine, orders, engine.label(), "");
      add(
          "The last of 2,000 commits",
          engine.label(),
          write.then(Task.COMMIT, engine == Engine.PAIMON ? WRITE_ONLY : ""));
      steps.add(write.then(Task.SCAN, ""));
    }
  }

  private void follow() {
    for (Orders.Ids ids : List.of(Orders.Ids.NUMBER, Orders.Ids.UUID)) {
      String workload = "A warm step, " + (ids == Orders.Ids.UUID ? "UUID" : "dense") + " keys, ";
      for (int millions : List.of(2, 20)) {
        Orders orders = Orders.ascending(millions * 1_000_000 / divisor).with(ids);
        Step load = Step.write(Engine.THAW, orders, ids + "-" + millions, "").withKey();
        String name = "Thaw, " + millions + "M rows";
        steps.add(load);
        add(
            workload + "upsert mode",
            name,
            load.then(Task.FOLLOW_UPSERTS, "equality").onHeapOf(1024));
        for (String deletes : List.of("equality", "position")) {
          add(
              workload + "by " + deletes,
              name,
              load.then(Task.FOLLOW_BEFORE_IMAGES, deletes).onHeapOf(1024));
        }
      }
    }
  }

  private void latency() {
    for (String interval : List.of("1 s", "100 ms")) {
      Orders orders = Orders.ascending(Math.max(9, 450 / divisor));
      Step table = Step.write(Engine.THAW, orders, "every " + interval, "").withKey();
      add(
          "From commit to row",
          "Thaw, looking every " + interval,
          table.then(Task.LATENCY, "'monitor-interval'='" + interval + "'"));
    }
  }

  private void add(String workload, String contender, Step... parts) {
    steps.addAll(List.of(parts));
    entries.add(new Entry(workload, contender, List.of(parts)));
  }
}
