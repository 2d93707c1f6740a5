package dev.thaw.simulation;

import dev.thaw.error.ThawException;
import dev.thaw.internal.TableAccess;
import dev.thaw.internal.base.option.TableProperty;
import dev.thaw.internal.data.spill.Workspace;
import dev.thaw.internal.operation.compact.auto.AutoCompactor;
import dev.thaw.internal.operation.compact.auto.SinkJob;
import dev.thaw.internal.snapshot.metadata.History;
import dev.thaw.internal.snapshot.store.TableHandle;
import dev.thaw.simulation.Trace.Event;
import dev.thaw.table.Cleanup;
import dev.thaw.table.Table;
import java.time.Instant;
import java.util.List;
import java.util.Map;

/** Maintenance of every kind, none of which may change a row. */
final class UpkeepActor {
  private final World world;
  private final String name;
  private Node node;
  private Table table;
  private Cleanup cleanup;
  private AutoCompactor compactor;

  UpkeepActor(World world, String name) {
    this.world = world;
    this.name = name;
  }

  void start(int chores) {
    world.changerStarts();
    world
        .scheduler()
        .spawn(
            0,
            () -> {
              for (int i = 0; i < chores; i++) {
                world.scheduler().pause(world.random().nextInt(3_000));
                runChore();
              }
              world.changerEnds();
            });
  }

  private void runChore() {
    if (node == null || node.isDead()) {
      node = new Node(world, name, false);
      table = null;
    }
    ThawException failure =
        node.attempt(
            () -> {
              if (table == null) {
                open();
              }
              anyChore();
            });
    if (failure != null) {
      Races.check(node, failure);
    }
  }

  private void open() {
    table = node.open();
    cleanup = table.cleanup();
    TableHandle handle = TableAccess.handle(table);
    int parallelism = 1 + world.random().nextInt(2);
    compactor =
        new AutoCompactor(
            handle,
            new SinkJob(handle.metadata().uuid(), History.MAIN, Map.of(), 0)
                .tagged(world.anyOf(List.of("sink", "left"))),
            world.random().nextInt(parallelism),
            parallelism,
            Workspace.standard(),
            outcome -> node.note(Event.COMPACTION, outcome));
  }

  private void anyChore() {
    switch (world.random().nextInt(world.scenario().keyed() ? 16 : 14)) {
      case 0, 1 -> compactor.poll();
      case 2 -> compactor.finish(world.random().nextBoolean());
      case 3, 4 ->
          note(
              Event.COMPACTION,
              table
                  .compaction()
                  .newRewrite()
                  .option("rewrite-all", "true")
                  .option("partial-progress.enabled", world.anyOf(List.of("true", "false")))
                  .commit());
      case 5, 6 -> note(Event.CONVERSION, table.compaction().convertEqualityDeletes());
      case 7, 8 ->
          note(
              Event.EXPIRY,
              cleanup
                  .newExpiry()
                  .olderThan(Instant.ofEpochMilli(node.now()))
                  .retainLast(1 + world.random().nextInt(2))
                  .cleanExpiredMetadata(world.random().nextBoolean())
                  .commit());
      case 9, 10 -> {
        world.scheduler().leap(world.anyOf(List.of(0L, 0L, 3_600_000L)));
        note(Event.EXPIRY, cleanup.applyRetention());
      }
      case 11 ->
          note(
              Event.ORPHAN_REMOVAL,
              cleanup.newOrphanSearch().olderThan(world.oldestWork()).remove());
      case 12 -> cleanup.rewriteManifests();
      case 14, 15 -> {
        String mode = world.anyOf(List.of("equality", "position"));
        note(Event.MODE_SWITCH, mode);
        table.alter().setProperty(TableProperty.UPSERT_DELETES.key(), mode).commit();
      }
      default -> table.alter().setPartitioning(world.anyOf(Scenario.PARTITIONINGS)).commit();
    }
  }

  private void note(Event event, Object result) {
    node.note(event, result);
  }
}
