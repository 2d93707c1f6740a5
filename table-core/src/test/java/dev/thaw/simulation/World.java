package dev.thaw.simulation;

import dev.thaw.internal.data.spill.Workspace;
import dev.thaw.internal.read.index.SegmentFiles;
import dev.thaw.internal.snapshot.metadata.MetadataWriter;
import dev.thaw.internal.snapshot.metadata.TableMetadata;
import dev.thaw.internal.snapshot.store.MetadataStore;
import dev.thaw.internal.snapshot.store.OtherTables;
import dev.thaw.internal.snapshot.store.PinnedFileStore;
import dev.thaw.internal.snapshot.store.TableHandle;
import dev.thaw.partition.PartitionSpec;
import dev.thaw.row.Change;
import dev.thaw.row.ChangeKind;
import dev.thaw.row.Row;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.PriorityQueue;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.UUID;
import java.util.function.Supplier;

/** All that the processes of one run share. */
final class World {
  static final String LOCATION = "/simulated/t";

  private final Random random;
  private final Scenario scenario;
  private final Scheduler scheduler;
  private final Disk disk = new Disk();
  private final Trace trace = new Trace();
  private final PriorityQueue<Long> workBegun = new PriorityQueue<>();
  private final Model model;
  private final LocalFolder local;
  private int changers;
  private long values;

  World(long seed, Path localFolder) {
    local = new LocalFolder(this, localFolder);
    random = new Random(new SplittableRandom(seed).nextLong());
    scenario = Scenario.draw(random);
    scheduler = new Scheduler(random);
    TableMetadata drawn =
        TableMetadata.create(
            LOCATION,
            scenario.schema(),
            PartitionSpec.parse(scenario.schema(), scenario.partitioning()),
            scenario.properties());
    TableMetadata first =
        new TableMetadata(
            drawn.formatVersion(),
            new UUID(seed, seed).toString(),
            LOCATION,
            0,
            scheduler.now(),
            0,
            drawn.layout(),
            drawn.history(),
            drawn.properties(),
            List.of());
    String file = LOCATION + "/metadata/" + (scenario.inFolder() ? "v1" : "0-a") + ".metadata.json";
    disk.put(file, MetadataWriter.write(first), scheduler.now());
    NodeStorage direct = new NodeStorage(this, null);
    model = new Model(this, direct, file, first);
    // The user's writers index in the default folder, where an earlier run of this seed left files.
    MetadataStore store = new PinnedFileStore(direct, file);
    TableHandle empty = new TableHandle("t", store, direct, store.load(null), OtherTables.NONE);
    SegmentFiles.dropOutdated(empty, first, Workspace.standard());
  }

  Random random() {
    return random;
  }

  Scenario scenario() {
    return scenario;
  }

  Scheduler scheduler() {
    return scheduler;
  }

  Disk disk() {
    return disk;
  }

  LocalFolder local() {
    return local;
  }

  Trace trace() {
    return trace;
  }

  Model model() {
    return model;
  }

  <T> T anyOf(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }

  /** A row whose value no other has, so that a stale one shows. Values come in any order. */
  Row newRow(String region) {
    return Row.of(
        (long) random.nextInt(Scenario.KEYS), region, 10_000L * random.nextInt(8) + ++values);
  }

  /** Under a partial update, a stream sets either the region or the value. */
  List<Change> newChanges(int count, boolean setsRegion) {
    List<Change> changes = new ArrayList<>();
    while (changes.size() < count) {
      boolean deletes = scenario.keyed() && random.nextInt(4) == 0;
      Row row = newRow(anyOf(Scenario.REGIONS));
      if (scenario.engine() == Engine.PARTIAL) {
        row = Row.of(row.get(0), setsRegion ? row.get(1) : null, setsRegion ? null : row.get(2));
      }
      changes.add(new Change(deletes ? ChangeKind.DELETE : ChangeKind.INSERT, row));
    }
    return changes;
  }

  /** Counts something that may yet change the table. */
  void changerStarts() {
    changers++;
  }

  void changerEnds() {
    changers--;
    scheduler.signal();
  }

  boolean isSettled() {
    return changers == 0;
  }

  /** A call takes effect after its caller has given up on it. */
  void landLate(long since, Supplier<?> effect) {
    workBegun.add(since);
    changerStarts();
    scheduler.spawn(
        random.nextInt(random.nextBoolean() ? 100 : 3_000),
        () -> {
          var unused = effect.get();
          endWork(since);
          changerEnds();
        });
  }

  long beginWork() {
    workBegun.add(scheduler.now());
    return scheduler.now();
  }

  void endWork(long since) {
    workBegun.remove(since);
  }

  /** No file from before this belongs to a call that is still running. */
  Instant oldestWork() {
    return Instant.ofEpochMilli(workBegun.isEmpty() ? scheduler.now() : workBegun.peek());
  }
}
