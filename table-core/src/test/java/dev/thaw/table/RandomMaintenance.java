package dev.thaw.table;

import static org.assertj.core.api.Assertions.assertThat;

import dev.thaw.error.CommitConflictException;
import dev.thaw.filter.Filter;
import dev.thaw.internal.TableAccess;
import dev.thaw.internal.base.option.TableProperty;
import dev.thaw.internal.data.spill.Workspace;
import dev.thaw.internal.operation.compact.auto.AutoCompactor;
import dev.thaw.internal.operation.compact.auto.SinkJob;
import dev.thaw.internal.snapshot.manifest.ContentFile;
import dev.thaw.internal.snapshot.metadata.History;
import dev.thaw.testing.Compactions;
import dev.thaw.testing.TestClock;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;

/**
 * Takes random steps of maintenance. Work that is planned in one step is committed in a later one.
 */
final class RandomMaintenance {
  private final Table table;
  private final Random random;
  private final List<String> partitionings;
  private final Workspace tiny;
  private final TestClock clock;
  private final Cleanup cleanup;
  private final List<Compactions.Pending> pending = new ArrayList<>();
  private final Deque<Runnable> deck = new ArrayDeque<>();
  private boolean hasTakenEveryStep;

  RandomMaintenance(Table table, Random random, List<String> partitionings, Workspace tiny) {
    this.table = table;
    this.random = random;
    this.partitionings = partitionings;
    this.tiny = tiny;
    table.updateProperties(
        Map.of(
            TableProperty.FILES_PER_TIER.key(),
            "2",
            TableProperty.MAX_SNAPSHOTS.key(),
            "8",
            TableProperty.MIN_SNAPSHOT_AGE.key(),
            "0"),
        Set.of());
    this.clock = TestClock.of(table);
    this.cleanup = table.cleanup();
  }

  /** Steps are dealt like cards, so a short run takes each of them too. */
  void step() {
    if (deck.isEmpty()) {
      List<Runnable> steps =
          new ArrayList<>(
              List.of(
                  this::planRewrite,
                  this::planRewrite,
                  this::planConversion,
                  this::commitOne,
                  this::commitOne,
                  this::commitOne,
                  this::compactAsASink,
                  this::expire,
                  this::removeOrphans,
                  this::repartition,
                  cleanup::applyRetention,
                  cleanup::rewriteManifests));
      Collections.shuffle(steps, random);
      deck.addAll(steps);
    }
    clock.advance(Duration.ofMinutes(random.nextInt(30)));
    deck.pop().run();
    hasTakenEveryStep |= deck.isEmpty();
  }

  boolean hasTakenEveryStep() {
    return hasTakenEveryStep;
  }

  void finish() {
    while (!pending.isEmpty()) {
      commitOne();
    }
  }

  private void planRewrite() {
    Filter where =
        random.nextBoolean()
            ? Filter.all()
            : random.nextBoolean()
                ? Filter.equal("region", "eu")
                : Filter.less("id", random.nextLong(400));
    Map<String, String> options =
        random.nextBoolean()
            ? Map.of("min-input-files", "2")
            : Map.of(
                "rewrite-all",
                "true",
                "max-files-to-rewrite",
                Integer.toString(1 + random.nextInt(12)));
    pending.add(
        Compactions.rewrite(
            table,
            where,
            random.nextInt(3) == 0 ? "score desc" : null,
            options,
            workspace(),
            random.nextBoolean()));
  }

  private void planConversion() {
    pending.add(Compactions.conversion(table, workspace()));
  }

  /** A conflict is a fair answer, as long as it changes nothing. */
  private void commitOne() {
    if (!pending.isEmpty()) {
      long before = table.currentSnapshot().orElseThrow().id();
      try {
        pending.remove(random.nextInt(pending.size())).commit();
      } catch (CommitConflictException e) {
        assertThat(table.currentSnapshot().orElseThrow().id()).isEqualTo(before);
      }
    }
  }

  private void compactAsASink() {
    int parallelism = 1 + random.nextInt(3);
    AutoCompactor compactor =
        new AutoCompactor(
            TableAccess.handle(table),
            new SinkJob(TableAccess.handle(table).metadata().uuid(), History.MAIN, Map.of(), 0),
            random.nextInt(parallelism),
            parallelism,
            workspace(),
            outcome -> {});
    clock.advance(Duration.ofMinutes(1));
    assertThat(compactor.poll()).isTrue();
  }

  private void expire() {
    cleanup.newExpiry().olderThan(clock.instant()).retainLast(1 + random.nextInt(12)).commit();
  }

  /** Files that wait for a commit are kept by their youth. */
  private void removeOrphans() {
    Path orphan = Path.of(table.location(), "data", "orphan.parquet");
    try {
      Files.setLastModifiedTime(Files.createFile(orphan), FileTime.fromMillis(0));
      // What the table has is made to look old, so that only being reached keeps it.
      for (ContentFile.Content content : ContentFile.Content.values()) {
        for (ContentFile file : Compactions.files(table, content)) {
          Files.setLastModifiedTime(Path.of(file.location()), FileTime.fromMillis(0));
        }
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    assertThat(cleanup.newOrphanSearch().remove()).containsExactly(orphan.toString());
  }

  private void repartition() {
    if (random.nextBoolean()) {
      table
          .alter()
          .setPartitioning(partitionings.get(random.nextInt(partitionings.size())))
          .commit();
    }
  }

  private Workspace workspace() {
    return random.nextBoolean() ? tiny : Workspace.standard();
  }
}
