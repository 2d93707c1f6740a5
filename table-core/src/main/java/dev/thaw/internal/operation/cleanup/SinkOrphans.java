package dev.thaw.internal.operation.cleanup;

import static java.util.Objects.requireNonNull;

import dev.thaw.internal.base.option.TableProperty;
import dev.thaw.internal.base.path.FileIdentities;
import dev.thaw.internal.base.path.FileNames;
import dev.thaw.internal.base.path.OwnedIds;
import dev.thaw.internal.base.task.Cancellation;
import dev.thaw.internal.operation.ingest.SinkTag;
import dev.thaw.internal.snapshot.metadata.TableMetadata;
import dev.thaw.internal.snapshot.store.MetadataStore;
import dev.thaw.internal.snapshot.store.TableHandle;
import dev.thaw.internal.storage.UnusedFiles;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Removes the data and delete files that a sink's earlier runs wrote and never committed.
 *
 * <p>Each flush names the run before it. So once a run has committed a flush of its own, no flush
 * of an earlier run can be committed: the state that holds it is refused, and this run has written
 * its rows again. Their compactions cannot be committed either; see {@link SinkTag}.
 *
 * <p>A job that restarts without state takes a new identity, and keeps its tag. But the sink's
 * record lists its jobs, and no other identity can commit a flush of those.
 *
 * <p>A run may have been replaced without knowing it, and then {@link #find} also returns its
 * successor's files. So before {@link #remove}, either a checkpoint that reached the run after the
 * search must have completed, or the run must have committed the end of its input.
 *
 * @param earlierRun the run that made the last flush of the restored state, which may be another
 *     job's; empty for none
 */
public record SinkOrphans(TableHandle table, String dataFolder, String run, String earlierRun) {
  private static final Logger LOG = LoggerFactory.getLogger(SinkOrphans.class);
  // Most tagged files are in use, so they are ruled out this many at a time.
  private static final int MAX_HELD = 100_000;

  /**
   * Returns null if this run has not made the sink's last commit.
   *
   * @param writers the ids of all of this run's writers; none once its input has ended
   */
  public @Nullable List<String> find(Set<String> writers) {
    TableMetadata metadata = table.refresh();
    List<SinkTag> recorded = SinkTag.recordedIn(metadata);
    SinkTag own = SinkTag.ofRun(run);
    if (!recorded.contains(own)) {
      return null;
    } else if (!metadata.properties().get(TableProperty.GC_ENABLED)) {
      return List.of();
    }
    List<String> jobs = List.of(own.job(), SinkTag.ofRun(earlierRun).job());
    FileIdentities identities = new FileIdentities();
    ReachableFiles reachable = new ReachableFiles(table);
    List<String> unchecked = new ArrayList<>();
    List<String> orphans = new ArrayList<>();
    Runnable check =
        () -> {
          reachable.refresh(identities);
          orphans.addAll(reachable.unreachable(unchecked, identities));
          unchecked.clear();
        };
    new FolderWalk(table.storage(), identities, identities.ofFolder(dataFolder))
        .visit(
            dataFolder,
            (file, status) -> {
              Cancellation.check();
              SinkTag tag = SinkTag.ofFile(file);
              if (tag != null
                  && jobs.contains(tag.job())
                  && OwnedIds.isOf(metadata.uuid(), file)
                  && !recorded.contains(tag)
                  && !writers.contains(FileNames.writerOf(file))
                  && orphans.size() < MAX_HELD) {
                unchecked.add(file);
              }
              if (unchecked.size() == MAX_HELD) {
                check.run();
              }
            });
    if (!unchecked.isEmpty()) {
      check.run();
    }
    return orphans;
  }

  /**
   * Deletes what {@link #find} returned, except what the table needs under another name, and the
   * files of an earlier job that may go on committing under that name.
   */
  public int remove(List<String> orphans) {
    if (orphans.isEmpty()) {
      return 0;
    }
    MetadataStore.Version version = table.refreshVersion();
    if (!version.metadata().properties().get(TableProperty.GC_ENABLED)) {
      return 0;
    }
    FileIdentities identities = new FileIdentities();
    List<MetadataStore.Version> aliases = new Aliases(table).of(version, Set.of());
    Set<String> ofAliases = ReferencedFiles.identitiesOf(aliases, table.storage(), identities);
    String ownJob = SinkTag.ofRun(run).job();
    int removed = 0;
    for (String file : orphans) {
      boolean isOwn = requireNonNull(SinkTag.ofFile(file)).job().equals(ownJob);
      if ((isOwn || aliases.isEmpty()) && !ofAliases.contains(identities.of(file))) {
        UnusedFiles.deleteOrFail(table.storage(), file);
        removed++;
      }
    }
    LOG.info("Removed {} files that this sink never committed to table {}", removed, table.name());
    return removed;
  }
}
