package dev.thaw.internal.operation.cleanup;

import dev.thaw.error.StorageException;
import dev.thaw.error.ThawException;
import dev.thaw.internal.base.path.FileIdentities;
import dev.thaw.internal.base.path.Locations;
import dev.thaw.internal.operation.cleanup.Expirer.FileKind;
import dev.thaw.internal.snapshot.archive.Archive;
import dev.thaw.internal.snapshot.archive.ArchiveRoot;
import dev.thaw.internal.snapshot.archive.ArchiveWriter;
import dev.thaw.internal.snapshot.archive.Recall;
import dev.thaw.internal.snapshot.commit.DroppedDeletes;
import dev.thaw.internal.snapshot.manifest.Manifest;
import dev.thaw.internal.snapshot.metadata.History;
import dev.thaw.internal.snapshot.metadata.HourlyTags;
import dev.thaw.internal.snapshot.metadata.StoredSnapshot;
import dev.thaw.internal.snapshot.metadata.TableMetadata;
import dev.thaw.internal.snapshot.store.TableHandle;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The packs for one planned expiry: a pack for each hour of the part of the snapshot log that it
 * cuts off. They are written before the commit, so a crash leaves an orphan and never a gap.
 */
final class ArchivedExpiry {
  private static final Logger LOG = LoggerFactory.getLogger(ArchivedExpiry.class);

  private final TableHandle table;
  private final ReachableFiles reachable;
  private final TableMetadata before;
  private final TableMetadata planned;
  private final int cut;
  private @Nullable ArchiveWriter writer;

  private ArchivedExpiry(
      TableHandle table, ReachableFiles reachable, TableMetadata before, TableMetadata planned) {
    this.table = table;
    this.reachable = reachable;
    this.before = before;
    this.planned = planned;
    this.cut = before.history().log().size() - planned.history().log().size();
  }

  /**
   * If snapshots expire, {@code reachable} must be up to date with {@code planned}.
   *
   * @param overdue whether they must expire even if the packs cannot be written
   */
  static ArchivedExpiry prepare(
      TableHandle table,
      ReachableFiles reachable,
      TableMetadata before,
      TableMetadata planned,
      boolean overdue) {
    ArchivedExpiry expiry = new ArchivedExpiry(table, reachable, before, planned);
    try {
      expiry.write();
    } catch (RuntimeException e) {
      expiry.discard();
      if (!overdue || !(e instanceof StorageException) || Thread.currentThread().isInterrupted()) {
        throw e;
      }
      LOG.warn("Snapshots of {} expire without being archived: {}", table.name(), e.getMessage());
      expiry.writer = null;
    }
    return expiry;
  }

  /** Whether the archive and the part of the log that was packed are still as in the plan. */
  boolean fits(TableMetadata base) {
    List<History.LogEntry> then = before.history().log();
    List<History.LogEntry> now = base.history().log();
    int count = cut == 0 ? 0 : Math.min(cut + 1, then.size());
    return Objects.equals(ArchiveRoot.in(before), ArchiveRoot.in(base))
        && now.size() >= count
        && now.subList(0, count).equals(then.subList(0, count));
  }

  /** Keeps what has become due since the plan, and so is in no pack. */
  void keepOthers(RetainedHistory retained) {
    for (StoredSnapshot snapshot : retained.expired()) {
      if (before.history().find(snapshot.id()) == null
          || planned.history().find(snapshot.id()) != null) {
        retained.keep(snapshot.id());
      }
    }
  }

  TableMetadata storeIn(TableMetadata metadata) {
    ArchiveRoot root = writer == null ? null : writer.newRoot();
    return root == null ? metadata : root.storeIn(metadata);
  }

  /** A proxy may repeat a request, and so report an expiry as rejected that was committed. */
  void discardUnlessCommitted() {
    ArchiveRoot root = writer == null ? null : writer.newRoot();
    try {
      if (root != null
          && new Archive(table.storage(), table.refresh())
              .files().stream().noneMatch(pack -> Locations.name(pack).equals(root.newestPack()))) {
        discard();
      }
    } catch (ThawException e) {
      LOG.warn("An unused pack of {} may stay: {}", table.name(), e.getMessage());
    }
  }

  private void discard() {
    if (writer != null) {
      writer.discard();
    }
  }

  private void write() {
    long now = table.nowMillis();
    long horizon = ArchiveHorizon.of(before, now);
    if (cut == 0 || horizon == now || before.uuid() == null) {
      return;
    }
    writer = new ArchiveWriter(table.reads(), before);
    List<LogInterval> intervals =
        LogInterval.ofFirst(before.history(), cut, Math.max(horizon, writer.untilMillis())).stream()
            .flatMap(LogInterval::cutAtNextHour)
            .toList();
    int start = 0;
    for (int end = 1; end <= intervals.size(); end++) {
      LogInterval following = end < intervals.size() ? intervals.get(end) : null;
      if (following == null || following.hour() != intervals.get(start).hour()) {
        StoredSnapshot next =
            following != null
                ? planned.history().find(following.snapshot().id())
                : planned.history().loggedAt(intervals.get(end - 1).untilMillis());
        // After a gap in the log there is none, and the pack would have to copy the whole table.
        if (next != null) {
          writePack(writer, intervals.subList(start, end), next);
        }
        start = end;
      }
    }
  }

  private void writePack(ArchiveWriter out, List<LogInterval> hour, StoredSnapshot next) {
    Long baseId = HourlyTags.in(planned.history().refs()).get(hour.get(0).hour());
    List<StoredSnapshot> holders =
        baseId == null ? List.of(next) : List.of(next, planned.history().snapshot(baseId));
    History past = Recall.NOTHING.addTo(table, before).history();
    List<Archive.Moment> moments =
        hour.stream()
            .filter(at -> at.certain() && !past.mayBeEmptiedAt(at.untilMillis() - 1))
            // Only its ancestors show that a snapshot lacks deletes, and a recall has none.
            .filter(at -> DroppedDeletes.evidenceAgainst(table, before, at.snapshot()).isEmpty())
            .map(at -> new Archive.Moment(at.fromMillis(), at.untilMillis(), at.snapshot()))
            .toList();
    out.add(
        hour.get(0).fromMillis(),
        hour.get(hour.size() - 1).untilMillis(),
        moments,
        baseId,
        next.id(),
        filesToCopy(hour.stream().map(LogInterval::snapshot).toList(), holders));
  }

  /** Sorted by kind, since alike files compress better together and manifests are read together. */
  private List<String> filesToCopy(List<StoredSnapshot> snapshots, List<StoredSnapshot> holders) {
    Set<String> held =
        holders.stream()
            .flatMap(holder -> table.manifests().readAllManifests(holder).stream())
            .map(Manifest::location)
            .collect(Collectors.toSet());
    Map<String, FileKind> files =
        SnapshotFiles.of(
            table.manifests(), snapshots, before.layout(), held::contains, this::skipIfDamaged);
    FileIdentities identities = new FileIdentities();
    TableFolders folders = new TableFolders(before, identities);
    return reachable.unusedBy(holders, files.keySet(), identities).stream()
        .filter(folders::owns)
        .sorted(Comparator.comparing(files::get))
        .toList();
  }

  /** A damaged snapshot must be able to expire, but a failed request must not leave a gap. */
  private void skipIfDamaged(ThawException failure) {
    if (failure instanceof StorageException) {
      throw failure;
    }
    LOG.warn("A snapshot of {} is not archived whole: {}", table.name(), failure.getMessage());
  }
}
