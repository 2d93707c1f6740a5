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
import dev.thaw.internal.snapshot.metadata.Emptied;
import dev.thaw.internal.snapshot.metadata.History;
import dev.thaw.internal.snapshot.metadata.HourlyTags;
import dev.thaw.internal.snapshot.metadata.StoredSnapshot;
import dev.thaw.internal.snapshot.metadata.TableMetadata;
import dev.thaw.internal.snapshot.store.TableHandle;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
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
        writePack(writer, intervals.subList(start, end), following);
        start = end;
      }
    }
  }

  /**
   * Writes the pack of one hour, or of its part that leaves the log.
   *
   * @param following the first interval of a later hour, if that leaves the log too
   */
  private void writePack(
      ArchiveWriter out, List<LogInterval> hour, @Nullable LogInterval following) {
    History kept = planned.history();
    Map<Long, Long> tags = HourlyTags.in(kept.refs());
    long untilMillis = hour.get(hour.size() - 1).untilMillis();
    Long baseId = tags.get(hour.get(0).hour());
    StoredSnapshot base = baseId == null ? null : kept.snapshot(baseId);
    StoredSnapshot next =
        following == null ? kept.loggedAt(untilMillis) : kept.find(following.snapshot().id());
    // After a gap in the log or a replacement of the table, the next hour may have no tag.
    if (base != null && following != null && !tags.containsValue(following.snapshot().id())) {
      next = base;
    }
    if (next == null) {
      // The pack would have to copy the whole table.
      return;
    }

    History past = Recall.NOTHING.addTo(table, before).history();
    List<Archive.Moment> moments = new ArrayList<>();
    List<StoredSnapshot> snapshots = new ArrayList<>();
    for (LogInterval interval : hour) {
      Archive.Moment moment = momentOf(interval, past);
      if (moment != null) {
        moments.add(moment);
      }
      // An earlier pack of this hour may rely on a snapshot's files, unless it began the hour.
      if (moment != null || interval.beginsWithinHour()) {
        snapshots.add(interval.snapshot());
      }
    }
    List<StoredSnapshot> holders =
        Stream.of(next, base).filter(Objects::nonNull).distinct().toList();
    out.add(
        hour.get(0).fromMillis(),
        untilMillis,
        moments,
        baseId,
        next.id(),
        filesToCopy(snapshots, holders));
  }

  /** The part of an interval in which its snapshot is known to have the table's rows, if any. */
  private Archive.@Nullable Moment momentOf(LogInterval interval, History past) {
    // Only its ancestors show that a snapshot lacks deletes, and a recall has none.
    if (!interval.certain()
        || !DroppedDeletes.evidenceAgainst(table, before, interval.snapshot()).isEmpty()) {
      return null;
    }
    long from = interval.fromMillis();
    if (Emptied.at(past, interval.untilMillis() - 1) == Emptied.NO) {
      return new Archive.Moment(from, interval.untilMillis(), interval.snapshot());
    }
    // The last snapshot before a replacement is the one that a user may want back.
    return interval.beginsWithinHour() && Emptied.at(past, from) == Emptied.NO
        ? new Archive.Moment(from, from + 1, interval.snapshot())
        : null;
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
