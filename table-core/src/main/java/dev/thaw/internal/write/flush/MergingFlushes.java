package dev.thaw.internal.write.flush;

import dev.thaw.error.InvalidInputException;
import dev.thaw.error.MissingFileException;
import dev.thaw.internal.base.task.Cancellation;
import dev.thaw.internal.data.vector.Cursor;
import dev.thaw.internal.read.diff.ChangeBatch;
import dev.thaw.internal.snapshot.manifest.ContentFile;
import dev.thaw.internal.write.files.RollingWriter;
import dev.thaw.internal.write.merge.MergeRules;
import dev.thaw.io.Storage;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Writes one writer's flushes to a table with merge rules. Each flush keeps its changes in {@link
 * ChangeFiles}, so the commit can merge them if the writer could not, or saw outdated rows.
 */
final class MergingFlushes {
  private static final Duration SHORTEST_WAIT = Duration.ofSeconds(3);
  private static final Duration LONGEST_WAIT = Duration.ofMinutes(1);
  private static final Duration LONGEST_PAUSE = Duration.ofMillis(100);

  private final Storage storage;
  private final TableView view;
  private final MergeRules rules;
  private @Nullable ContentFile previousChanges;
  private Duration previousTook = Duration.ZERO;

  MergingFlushes(Storage storage, TableView view, MergeRules rules) {
    this.storage = storage;
    this.view = view;
    this.rules = rules;
  }

  PartWriter.Written write(UpsertBuffer buffer, PartWriter writer) {
    boolean seesEarlierFlushes = previousChanges == null || awaitCommit(previousChanges);
    long start = System.nanoTime();
    IndexedTable stored = view.rows(writer.plan(), rules, writer.slices());
    PartWriter.Written part = null;
    try (RollingWriter changeFiles =
        ChangeFiles.writer(writer.files(), writer.plan(), writer.slices())) {
      Cursor<ChangeBatch> changes =
          buffer
              .sorted()
              .map(
                  batch -> {
                    ChangeFiles.write(batch, changeFiles);
                    return batch;
                  });
      if (stored != null) {
        part = tryMerge(writer, changes, stored, changeFiles, seesEarlierFlushes);
      }
      if (part == null) {
        // The commit could never get past such a value, once a checkpoint holds it.
        changes.drain(batch -> rules.checkSequences(batch.rows()));
        part = writer.unmerged(changeFiles.finish());
        writer.files().deleteAllExcept(changeFiles.finish());
      }
      previousChanges = changeFiles.finish().get(0);
    }
    previousTook = Duration.ofNanos(System.nanoTime() - start);
    return part;
  }

  /**
   * Returns null if a file is gone, as when the snapshot has expired meanwhile, or if a row lacks a
   * required value that an uncommitted flush may have, or that the table no longer requires.
   */
  private PartWriter.@Nullable Written tryMerge(
      PartWriter writer,
      Cursor<ChangeBatch> changes,
      IndexedTable stored,
      RollingWriter changeFiles,
      boolean seesEarlierFlushes) {
    AtomicBoolean incomplete = new AtomicBoolean();
    boolean requiresTheSame =
        stored.rows().shape().columns().equals(writer.plan().schema().struct());
    Consumer<InvalidInputException> onIncompleteRow =
        seesEarlierFlushes && requiresTheSame ? PartWriter.REFUSE : refusal -> incomplete.set(true);
    try {
      PartWriter.Written part =
          writer.merge(changes, rules, stored, changeFiles::finish, onIncompleteRow);
      return incomplete.get() ? null : part;
    } catch (MissingFileException e) {
      return null;
    }
  }

  /**
   * Waits a while for a flush's commit, which deletes its file of changes, and returns whether that
   * has happened. Merging earlier would make the commit merge again. The flush's checkpoint may
   * have been aborted, so the wait ends after about the time that the commit could need to merge
   * all writers' changes.
   */
  private boolean awaitCommit(ContentFile changes) {
    int writers = view.sinkWriters();
    Duration limit =
        Collections.min(
            List.of(LONGEST_WAIT, SHORTEST_WAIT.plus(previousTook.multipliedBy(2L * writers))));
    long start = System.nanoTime();
    try {
      while (storage.status(changes.location()) != null) {
        Duration waited = Duration.ofNanos(System.nanoTime() - start);
        if (writers == 0 || waited.compareTo(limit) > 0) {
          return false;
        }
        Thread.sleep(1 + Math.min(LONGEST_PAUSE.toMillis(), waited.toMillis() / 4));
      }
      return true;
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      Cancellation.check();
      return false;
    }
  }
}
