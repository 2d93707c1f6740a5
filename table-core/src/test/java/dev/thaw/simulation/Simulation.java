package dev.thaw.simulation;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.thaw.row.Row;
import dev.thaw.testing.Judge;
import dev.thaw.testing.Replay;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.StaticTableOperations;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.inmemory.InMemoryFileIO;
import org.apache.iceberg.inmemory.InMemoryInputFile;

/** One seed's run: sinks, statements, maintenance, a consumer and lookups, under faults. */
final class Simulation {
  private final World world;

  Simulation(long seed, Path localFolder) {
    this.world = new World(seed, localFolder);
  }

  World world() {
    return world;
  }

  /** Returns the first broken promise, or null. */
  Throwable run() throws InterruptedException, IOException {
    world.local().empty();
    Random random = world.random();
    List<SinkActor> sinks =
        random.nextInt(3) > 0 && world.scenario().engine() != Engine.PARTIAL
            ? List.of(new SinkActor(world, "sink", 16, false))
            : List.of(
                new SinkActor(world, "left", 8, true), new SinkActor(world, "right", 8, false));
    ConsumerActor consumer = new ConsumerActor(world);
    sinks.forEach(SinkActor::start);
    consumer.start();
    boolean undoes = random.nextInt(4) == 0;
    new UserActor(world, undoes).start(undoes ? 6 : random.nextInt(5));
    new UpkeepActor(world, "upkeep-a").start(2 + random.nextInt(5));
    new UpkeepActor(world, "upkeep-b").start(2 + random.nextInt(5));
    new LookupActor(world).start(random.nextInt(10));
    world.local().startDamaging(random.nextInt(4));
    Throwable failure = world.scheduler().run();
    if (failure != null) {
      return failure;
    }
    world
        .scheduler()
        .spawn(
            0,
            () -> {
              sinks.forEach(SinkActor::checkComplete);
              Map<Row, Long> expected = Replay.counts(world.model().rows());
              assertEquals(expected, Replay.counts(consumer.rows()), "The replayed changelog");
              assertEquals(expected, Replay.counts(rowsForIceberg()), "The table, read by Iceberg");
              world.model().checkArchive();
            });
    return world.scheduler().run();
  }

  @SuppressWarnings("serial")
  private List<Row> rowsForIceberg() {
    InMemoryFileIO files =
        new InMemoryFileIO() {
          @Override
          public org.apache.iceberg.io.InputFile newInputFile(String location) {
            return new InMemoryInputFile(location, world.disk().get(location).content());
          }
        };
    BaseTable table =
        new BaseTable(new StaticTableOperations(world.model().currentFile(), files), "t");
    return Judge.rows(table.schema(), IcebergGenerics.read(table).build());
  }
}
