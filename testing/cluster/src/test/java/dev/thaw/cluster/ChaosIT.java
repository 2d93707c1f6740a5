package dev.thaw.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import dev.thaw.cluster.Chaos.Fault;
import dev.thaw.servers.flink.FlinkCluster;
import dev.thaw.servers.flink.FlinkDistribution;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.CleanupMode;
import org.junit.jupiter.api.io.TempDir;

class ChaosIT {
  private static final boolean LONG = Boolean.getBoolean("thaw.long");
  private static final int KILLS = Integer.getInteger("thaw.kills", LONG ? 100 : 1);
  private static final long SEED = Long.getLong("thaw.seed", 1);
  private static final FlinkRelease FLINK =
      FlinkRelease.valueOf(System.getProperty("thaw.flink", "NEWEST"));
  private static final List<Fault> ROUND =
      LONG
          ? List.of(Fault.values())
          : List.of(
              Fault.KILL_TASK_MANAGERS_IN_COMMIT,
              Fault.KILL_JOB_MANAGER,
              Fault.CUT_CATALOG_OFF,
              Fault.RESCALE);

  @Test
  void theTableAndItsChangelogEqualPostgres(@TempDir(cleanup = CleanupMode.ON_SUCCESS) Path folder)
      throws Exception {
    System.out.println("Seed " + SEED + ", with tables and logs in " + folder);
    Random random = new Random(SEED);
    FlinkDistribution flink =
        FLINK.withThaw().with(FlinkRelease.ROOT.resolve("cdc-examples/target/postgres-cdc.jar"));
    try (FlinkCluster cluster = FlinkCluster.start(flink, folder.resolve("flink"), true);
        Accounts bank = new Accounts(folder);
        RestLake lake = new RestLake(folder.resolve("lake"))) {
      bank.open();
      bank.startLoad(random.nextLong());
      ChangelogFiles changelog = new ChangelogFiles(folder.resolve("changelog"));
      IndexFiles indexes = new IndexFiles(folder.resolve("indexes"));
      int formatVersion = 2 + Math.floorMod(SEED, 2);
      Pipeline pipeline =
          new Pipeline(
              cluster, bank, lake, changelog, indexes, formatVersion, LONG ? "3 s" : "500 ms");
      pipeline.awaitProgress();
      if (LONG) {
        pipeline.rescale(cluster::shareClasses);
        pipeline.awaitProgress();
      }

      Chaos chaos = new Chaos(cluster, pipeline, lake.relay, random, LONG ? 3 : 0);
      while (true) {
        List<Fault> round = new ArrayList<>(ROUND);
        Collections.shuffle(round, random);
        for (Fault fault : round) {
          System.out.println(Instant.now() + " " + fault);
          // The other faults meet the files that earlier processes have left.
          if (round.indexOf(fault) % 2 == 1) {
            indexes.delete();
          }
          chaos.inject(fault);
        }
        bank.stopLoad();
        pipeline.assertCatchesUp();
        System.out.printf(
            "Equal: %d accounts, %d changes, %d snapshots committed, %d index files deleted. %s%n",
            bank.accounts().size(),
            changelog.changes(),
            lake.table("accounts").currentSnapshot().sequenceNumber(),
            indexes.deletedFiles(),
            chaos);
        assertThat(indexes.deletedFiles()).isPositive();
        if (chaos.kills() >= KILLS) {
          break;
        }
        bank.startLoad(random.nextLong());
      }
      pipeline.jobs().stopAll();
      pipeline.assertEqualsPostgres();
    }
  }
}
