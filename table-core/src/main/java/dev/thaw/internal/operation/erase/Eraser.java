package dev.thaw.internal.operation.erase;

import dev.thaw.error.CommitConflictException;
import dev.thaw.error.InvalidInputException;
import dev.thaw.error.MissingFileException;
import dev.thaw.filter.Filter;
import dev.thaw.internal.base.option.TableProperty;
import dev.thaw.internal.base.path.FileIdentities;
import dev.thaw.internal.base.path.FileNames;
import dev.thaw.internal.data.condition.Condition;
import dev.thaw.internal.data.spill.Workspace;
import dev.thaw.internal.operation.cleanup.Expirer;
import dev.thaw.internal.operation.cleanup.ForcedExpiry;
import dev.thaw.internal.operation.cleanup.UnreferencedFiles;
import dev.thaw.internal.operation.ingest.ProgressRecords;
import dev.thaw.internal.read.index.SegmentFiles;
import dev.thaw.internal.snapshot.archive.ArchiveRoot;
import dev.thaw.internal.snapshot.commit.CommitLoop;
import dev.thaw.internal.snapshot.metadata.DeletedKeyFiles;
import dev.thaw.internal.snapshot.metadata.History;
import dev.thaw.internal.snapshot.metadata.TableMetadata;
import dev.thaw.internal.snapshot.store.TableHandle;
import dev.thaw.internal.storage.UnusedFiles;
import dev.thaw.io.FileStatus;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One erasure. Each round lists the table's folders, surveys its snapshots, and takes the first
 * step that is needed: it cleans the branches, expires the affected history, or deletes the files
 * that are left. It has succeeded when a round finds nothing but such files, and all of them go.
 */
public final class Eraser {
  /**
   * What an erasure did, or would do.
   *
   * @param rows the live rows deleted from the main branch
   * @param files the data and delete files that held something of the rows
   */
  public record Result(long rows, long files, Obstacles obstacles) {}

  private static final Logger LOG = LoggerFactory.getLogger(Eraser.class);
  private static final int MAX_ROUNDS = 12;
  // A running job commits or deletes its files soon. These are the pauses between looks.
  private static final List<Long> PAUSE_MILLIS = List.of(200L, 800L, 2_000L, 7_000L);
  // A file of this age that is still not committed belongs to no running job.
  static final Duration MAY_BE_IN_USE = Duration.ofMinutes(10);

  private final TableHandle table;
  private final Workspace workspace;
  private final Survey survey;
  private final Expirer expirer;
  private final Instant start;
  private final Set<String> committed = new HashSet<>();
  private final Set<String> files = new HashSet<>();
  private Obstacles dropped = Obstacles.NONE;
  private Map<String, FileStatus> staying = Map.of();
  private long deletedRows;
  private int pauses;
  // Once it has been dropped, the archive gains only snapshots that are not affected.
  private boolean isArchiveClean;

  public Eraser(TableHandle table, Filter where, Workspace workspace) {
    TableMetadata metadata = table.refresh();
    table.checkWritable(metadata);
    Condition condition = Condition.bind(where, metadata.schema());
    this.table = table;
    this.workspace = workspace;
    this.survey =
        new Survey(
            table,
            new ErasedRows(condition, metadata.schema(), workspace.memoryBytes()),
            workspace);
    this.expirer = new Expirer(table);
    this.start = Instant.ofEpochMilli(table.nowMillis());
  }

  /** What a forced erasure would do now. It changes nothing. */
  public Result dryRun() {
    inRounds(
        () -> {
          Leftovers leftovers = new Leftovers(table, survey, committed, start);
          TableMetadata metadata = leftovers.metadata();
          dropped = obstacles(survey.update(metadata), leftovers);
          deletedRows = survey.rows().countLive(survey.current(), metadata.history().current());
          files.addAll(leftovers.affected().keySet());
          files.addAll(survey.affectedFiles());
          return true;
        });
    return new Result(deletedRows, files.size(), dropped);
  }

  /** Returns only if no file holds the rows any more. */
  public Result run(boolean force) {
    inRounds(() -> round(force));
    return new Result(deletedRows, files.size(), dropped);
  }

  private void inRounds(BooleanSupplier round) {
    for (int left = MAX_ROUNDS; left + pauses > 0; left--) {
      try {
        if (round.getAsBoolean()) {
          return;
        }
      } catch (CommitConflictException | MissingFileException e) {
        if (left + pauses == 1 || Thread.currentThread().isInterrupted()) {
          throw e;
        }
        LOG.info("Another commit to {} came in between, so the erasure looks again", table.name());
      }
    }
    throw new CommitConflictException(
        "The rows are not erased yet, since other commits keep bringing them back or replacing the"
            + " same files. Stop what writes matching rows, and run it again.");
  }

  private boolean round(boolean force) {
    Leftovers leftovers = new Leftovers(table, survey, committed, start);
    TableMetadata metadata = leftovers.metadata();
    Set<Long> affected = survey.update(metadata);
    files.addAll(survey.affectedFiles());
    survey.affectedFiles().forEach(location -> committed.add(FileIdentities.pathOf(location)));
    isArchiveClean &= affected.isEmpty();
    Obstacles obstacles = obstacles(affected, leftovers);
    if (cleanBranches(metadata, obstacles.branches())) {
      return false;
    }
    checkNoneLeftBehind(leftovers.leftBehind());
    if (!obstacles.equals(Obstacles.NONE)) {
      drop(obstacles, force);
      return false;
    } else if (!withoutSideFiles(metadata).equals(metadata)) {
      CommitLoop.commit(table, this::withoutSideFiles);
      return false;
    }
    files.addAll(leftovers.affected().keySet());
    staying = leftovers.remove((location, file) -> isAbandoned(location, file, force));
    SegmentFiles.dropOutdated(table, metadata, workspace);
    if (!staying.isEmpty()) {
      pauseOrGiveUp(force);
    }
    return staying.isEmpty();
  }

  private Obstacles obstacles(Set<Long> affected, Leftovers leftovers) {
    TableMetadata metadata = survey.current().metadata();
    History history = metadata.history();
    List<String> branches =
        branchesOf(history)
            .filter(name -> !name.equals(History.MAIN))
            .filter(name -> affected.contains(history.ref(name).id()))
            .filter(name -> survey.rows().hasOtherVersion(survey.current(), history.ref(name)))
            .toList();
    boolean hasArchive = ArchiveRoot.in(metadata) != null || !leftovers.packs().isEmpty();
    return Obstacles.of(history, affected, branches, hasArchive && !isArchiveClean);
  }

  private static Stream<String> branchesOf(History history) {
    return history.refs().keySet().stream().filter(history::isBranch).sorted();
  }

  /** Returns whether any branch needed it. */
  private boolean cleanBranches(TableMetadata metadata, List<String> except) {
    List<String> branches =
        branchesOf(metadata.history())
            .filter(name -> !except.contains(name) && TraceRemoval.isAffected(survey, name))
            .toList();
    for (String branch : branches) {
      BranchCleaner cleaner = new BranchCleaner(table, branch, survey, workspace);
      long count = cleaner.deleteRows();
      deletedRows += branch.equals(History.MAIN) ? count : 0;
      cleaner.rewriteFiles();
    }
    return !branches.isEmpty();
  }

  /** It comes before the expiry, which may remove the last sign of an earlier location. */
  private static void checkNoneLeftBehind(List<String> files) {
    if (!files.isEmpty()) {
      throw new InvalidInputException(
          "The rows are deleted, but not erased yet. They may be in the "
              + Obstacles.listed("files", files)
              + ", in a location that the table had earlier. Unless a job or another table still"
              + " needs those, delete them yourself, and run it again.");
    }
  }

  private void drop(Obstacles obstacles, boolean force) {
    if (!force) {
      throw new InvalidInputException(
          "The rows are deleted, but not erased yet. These stand in the way: "
              + obstacles.describe()
              + ". Run it again with 'force' to drop them. Let consumers catch up first, or they"
              + " will fail.");
    }
    TableMetadata metadata = survey.current().metadata();
    // Once their snapshots are gone, no later erasure would know of these files.
    List<String> foreign =
        UnreferencedFiles.notOwnedBy(metadata, survey.affectedFiles()).stream()
            .filter(location -> table.storage().status(location) != null)
            .toList();
    if (!foreign.isEmpty()) {
      throw new InvalidInputException(
          "The rows are deleted, but not erased yet. They are in the "
              + Obstacles.listed("files", foreign)
              + ", which were imported and are not the table's to delete. Delete them yourself, and"
              + " run it again.");
    }
    dropped = dropped.plus(obstacles);
    List<String> unused =
        expirer.expireKeepingFiles(
            new ForcedExpiry(Set.copyOf(obstacles.snapshots()), Set.copyOf(obstacles.branches())));
    // A run after an interruption needs the files with matching rows to find the keys again, and
    // the manifests to know what was committed. So those go last.
    unused.stream()
        .sorted(
            Comparator.<String, Boolean>comparing(file -> !survey.affectedFiles().contains(file))
                .thenComparing(survey::hasMatches))
        .forEachOrdered(location -> UnusedFiles.deleteOrFail(table.storage(), location));
    if (obstacles.archive()) {
      expirer.dropArchive();
      isArchiveClean = true;
    }
  }

  /** Drops statistics, which cannot be searched, and the deleted keys of branches that are gone. */
  private TableMetadata withoutSideFiles(TableMetadata base) {
    List<String> statistics = base.layout().statisticsFiles();
    statistics.forEach(file -> committed.add(FileIdentities.pathOf(file)));
    return DeletedKeyFiles.copyToProperties(
        statistics.isEmpty() ? base : base.withLayout(base.layout().withoutStatistics()));
  }

  private boolean isAbandoned(String location, FileStatus file, boolean force) {
    TableMetadata metadata = survey.current().metadata();
    Duration age = Duration.between(file.modified(), Instant.ofEpochMilli(table.nowMillis()));
    boolean isIdle =
        age.compareTo(MAY_BE_IN_USE) > 0
            || (pauses == PAUSE_MILLIS.size() && file.equals(staying.get(location)));
    if (isIdle && location.startsWith(BranchCleaner.planFor(table, metadata).dataFolder() + "/")) {
      return true;
    }
    long minAge = metadata.properties().get(TableProperty.ORPHAN_MIN_AGE);
    if (!FileNames.isOurs(file.name()) || age.compareTo(ProgressRecords.KEEP_UNFINISHED) > 0) {
      return age.toMillis() >= minAge;
    }
    // A stopped sink's state holds the files of the flushes after its last, with others' rows.
    long oldest = table.nowMillis() - ProgressRecords.KEEP_UNFINISHED.toMillis();
    return force
        && age.toMillis() >= minAge
        && ProgressRecords.unfinishedMillis(metadata)
            .noneMatch(last -> last > oldest && file.modified().toEpochMilli() > last - minAge);
  }

  private void pauseOrGiveUp(boolean force) {
    Instant recent = Instant.ofEpochMilli(table.nowMillis()).minus(MAY_BE_IN_USE);
    if (pauses == PAUSE_MILLIS.size()
        || staying.entrySet().stream()
            .allMatch(
                file ->
                    file.getValue().modified().isBefore(recent)
                        || isAbandoned(file.getKey(), file.getValue(), force))) {
      throw new InvalidInputException(
          ("No snapshot has the rows any more, but they may still be in the %s. A running or"
               + " stopped job may yet commit those, or another table may need them. Run it again"
               + " with 'force' once they are older than '%s' and stopped sinks have resumed. If no"
               + " other table uses its folder, set '%s'. Or, if nothing needs the files, delete"
               + " them yourself.")
              .formatted(
                  Obstacles.listed("files", staying.keySet()),
                  TableProperty.ORPHAN_MIN_AGE.key(),
                  TableProperty.EXCLUSIVE_LOCATION.key()));
    }
    try {
      Thread.sleep(PAUSE_MILLIS.get(pauses++));
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new CommitConflictException("The erasure was interrupted. Run it again.");
    }
  }
}
