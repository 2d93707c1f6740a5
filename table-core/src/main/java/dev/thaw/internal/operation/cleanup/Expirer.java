package dev.thaw.internal.operation.cleanup;

import dev.thaw.error.ThawException;
import dev.thaw.internal.base.option.TableProperty;
import dev.thaw.internal.base.path.FileIdentities;
import dev.thaw.internal.snapshot.archive.Archive;
import dev.thaw.internal.snapshot.archive.ArchiveRoot;
import dev.thaw.internal.snapshot.commit.CommitLoop;
import dev.thaw.internal.snapshot.commit.DroppedDeletes;
import dev.thaw.internal.snapshot.consumer.NamedConsumer;
import dev.thaw.internal.snapshot.manifest.ContentFile;
import dev.thaw.internal.snapshot.metadata.Layout;
import dev.thaw.internal.snapshot.metadata.StoredSnapshot;
import dev.thaw.internal.snapshot.metadata.TableMetadata;
import dev.thaw.internal.snapshot.metadata.TableProperties;
import dev.thaw.internal.snapshot.store.MetadataStore;
import dev.thaw.internal.snapshot.store.TableHandle;
import dev.thaw.internal.storage.Request;
import dev.thaw.internal.storage.UnusedFiles;
import dev.thaw.io.Storage;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Expires snapshots, and then deletes the files that only they used. The commit comes first, so no
 * later commit can refer to those files again. A crash in between leaves orphans, never a broken
 * snapshot.
 */
public final class Expirer {
  /** Decides what remains of a history. It is asked again on every attempt to commit. */
  public interface Rule {
    RetainedHistory applyTo(TableMetadata base, long nowMillis);

    /** Whether what leaves the snapshot log goes to the archive. */
    default boolean archives() {
      return false;
    }

    /** The archive before this time goes, even where the table's properties would keep it. */
    default long dropsArchiveBefore() {
      return Long.MIN_VALUE;
    }
  }

  /** The kinds of file that an expiry counts. */
  public enum FileKind {
    DATA,
    POSITION_DELETES,
    EQUALITY_DELETES,
    MANIFEST,
    MANIFEST_LIST,
    STATISTICS;

    static FileKind of(ContentFile file) {
      return switch (file.content()) {
        case DATA -> DATA;
        case POSITION_DELETES -> POSITION_DELETES;
        case EQUALITY_DELETES -> EQUALITY_DELETES;
      };
    }
  }

  /** How many snapshots expired, and how many files of each kind were deleted. */
  public record Result(int snapshots, Map<FileKind, Long> files) {
    public static final Result NOTHING = new Result(0, Map.of());

    Result plus(Result other) {
      Map<FileKind, Long> sum = new HashMap<>(files);
      other.files.forEach((kind, count) -> sum.merge(kind, count, Long::sum));
      return new Result(snapshots + other.snapshots, sum);
    }
  }

  private static final Logger LOG = LoggerFactory.getLogger(Expirer.class);
  private static final Duration INTERVAL = Duration.ofMinutes(5);

  private final TableHandle table;
  private final ReachableFiles reachable;
  private final Aliases aliases;
  private long nextDueMillis = Long.MIN_VALUE;
  private int keptLastTime;

  public Expirer(TableHandle table) {
    this.table = table;
    this.reachable = new ReachableFiles(table);
    this.aliases = new Aliases(table);
  }

  /**
   * Releases the snapshots of abandoned consumers, and applies the table's own retention. An expiry
   * costs a commit, so within five minutes of the last one it runs only if the table has gained a
   * twentieth of its maximum count of snapshots.
   */
  public synchronized Result expireAutomatically() {
    TableProperties properties = table.refresh().properties();
    long now = table.nowMillis();
    // Both are due even where only another engine expires the table's snapshots.
    TableMetadata metadata = table.metadata();
    if (!NamedConsumer.expireAbandoned(metadata, now).equals(metadata)) {
      CommitLoop.commit(table, base -> NamedConsumer.expireAbandoned(base, now));
    }
    DroppedDeletes.restore(table);
    if (!properties.get(TableProperty.AUTO_EXPIRY)
        || !properties.get(TableProperty.GC_ENABLED)
        || (now < nextDueMillis
            && table.metadata().history().snapshots().size()
                < keptLastTime + properties.get(TableProperty.MAX_SNAPSHOTS) / 20)) {
      return Result.NOTHING;
    }
    Result result = expire(new AutomaticExpiry(table), false);
    nextDueMillis = now + INTERVAL.toMillis();
    keptLastTime = table.metadata().history().snapshots().size();
    return result;
  }

  /** See {@link UnusedLayouts} for {@code pruneLayout}. */
  public Result expire(Rule rule, boolean pruneLayout) {
    return expire(rule, pruneLayout, this::delete);
  }

  /** Returns the files to delete, each before the manifest or list that names it. */
  public List<String> expireKeepingFiles(Rule rule) {
    List<String> unused = new ArrayList<>();
    expire(
        rule,
        false,
        locations -> {
          unused.addAll(locations);
          return locations;
        });
    return unused;
  }

  private synchronized Result expire(
      Rule rule, boolean pruneLayout, UnaryOperator<List<String>> remove) {
    Result result = Result.NOTHING;
    while (true) {
      MetadataStore.Version before = table.refreshVersion();
      TableFolders.checkMayDelete(table, before);
      DroppedDeletes.restore(table);
      FileIdentities identities = new FileIdentities();
      ExpiryCommit plan = new ExpiryCommit(table, rule, false, null);
      TableMetadata planned = plan.applyTo(before.metadata());
      // A retained snapshot that cannot be read stops the expiry before it has changed anything.
      if (!plan.snapshots.isEmpty()
          && !reachable.tryUpdate(planned, identities)
          && rule.archives()) {
        continue;
      }
      ArchivedExpiry archived =
          rule.archives()
              ? ArchivedExpiry.prepare(table, reachable, before.metadata(), planned, plan.overdue)
              : null;
      ExpiryCommit commit = new ExpiryCommit(table, rule, pruneLayout, archived);
      CommitLoop.commit(table, commit);
      commit.discardUnusedPacks();
      Result round = removeFilesOf(commit, identities, remove);
      result = result.plus(round);
      if (!plan.leavesMore || round.snapshots() == 0) {
        return result;
      }
    }
  }

  /**
   * Removes the whole archive, with the packs that a crash has left behind, and expires nothing. It
   * fails if a pack cannot be deleted.
   */
  public synchronized void dropArchive() {
    TableFolders.checkMayDelete(table, table.refreshVersion());
    TableMetadata after = CommitLoop.commit(table, base -> ArchiveRoot.cutAt(base, Long.MAX_VALUE));
    Set<String> needed = new HashSet<>();
    aliases
        .of(table.refreshVersion(), Set.of())
        .forEach(alias -> needed.addAll(new Archive(table.storage(), alias.metadata()).files()));
    unusedPacks(after, Long.MAX_VALUE).stream()
        .filter(pack -> !needed.contains(pack))
        .forEach(pack -> UnusedFiles.deleteOrFail(table.storage(), pack));
  }

  private Result removeFilesOf(
      ExpiryCommit commit, FileIdentities identities, UnaryOperator<List<String>> remove) {
    if (commit.layoutBefore == null && commit.freedUntilMillis == 0) {
      return Result.NOTHING;
    }
    MetadataStore.Version version = reachable.refresh(identities);
    return removeFiles(commit, version, version.metadata(), identities, remove);
  }

  /** What {@link #expire} would do now. It changes nothing. */
  public synchronized Result dryRun(Rule rule) {
    while (true) {
      MetadataStore.Version before = table.refreshVersion();
      TableFolders.checkMayDelete(table, before);
      FileIdentities identities = new FileIdentities();
      ExpiryCommit commit = new ExpiryCommit(table, rule, false, null);
      TableMetadata planned = commit.applyTo(before.metadata());
      if (commit.layoutBefore == null) {
        return Result.NOTHING;
      } else if (reachable.tryUpdate(planned, identities)) {
        return removeFiles(commit, before, planned, identities, locations -> locations);
      }
    }
  }

  /** Gives {@code remove} the files that are no longer used, and counts those that it returns. */
  private Result removeFiles(
      ExpiryCommit commit,
      MetadataStore.Version version,
      TableMetadata after,
      FileIdentities identities,
      UnaryOperator<List<String>> remove) {
    commit.snapshots.keySet().removeAll(after.history().snapshots().keySet());
    if (!after.properties().get(TableProperty.GC_ENABLED)) {
      return new Result(commit.snapshots.size(), Map.of());
    }

    Map<String, FileKind> candidates =
        filesOf(
            commit.snapshots.values(),
            Objects.requireNonNullElse(commit.layoutBefore, after.layout()));
    commit.statistics.forEach(location -> candidates.put(location, FileKind.STATISTICS));
    TableFolders folders = new TableFolders(after, identities);
    Set<String> ofAliases =
        ReferencedFiles.identitiesOf(
            aliases.of(version, commit.snapshots.keySet()), table.storage(), identities);
    candidates.keySet().removeIf(location -> ofAliases.contains(identities.of(location)));
    List<String> unused = new ArrayList<>();
    for (String location : reachable.unreachable(candidates.keySet(), identities)) {
      if (folders.owns(location)) {
        unused.add(location);
      } else {
        LOG.info("Table {} no longer needs {}, which is not its own", table.name(), location);
      }
    }
    if (commit.freedUntilMillis > 0) {
      unusedPacks(after, commit.freedUntilMillis).stream()
          .filter(pack -> !ofAliases.contains(identities.of(pack)))
          .forEach(unused::add);
    }
    Map<FileKind, Long> deleted = new EnumMap<>(FileKind.class);
    remove.apply(unused).stream()
        .flatMap(location -> Stream.ofNullable(candidates.get(location)))
        .forEach(kind -> deleted.merge(kind, 1L, Long::sum));
    return new Result(commit.snapshots.size(), deleted);
  }

  /** Returns those that are gone. */
  private List<String> delete(List<String> locations) {
    Storage storage = table.storage();
    List<Boolean> gone =
        Request.forEach(storage, locations, location -> UnusedFiles.tryDelete(storage, location));
    return IntStream.range(0, gone.size()).filter(gone::get).mapToObj(locations::get).toList();
  }

  /** Listing them, which is due once an hour, also finds those that a crash has left behind. */
  private List<String> unusedPacks(TableMetadata metadata, long untilMillis) {
    ArchiveRoot root = ArchiveRoot.in(metadata);
    return Archive.storedBefore(
        table.storage(),
        metadata,
        root == null ? untilMillis : Math.min(untilMillis, root.sinceMillis()));
  }

  /** The snapshots' files, except those in manifests that are still in use. */
  private Map<String, FileKind> filesOf(Collection<StoredSnapshot> expired, Layout layout) {
    // A damaged snapshot must be able to expire, and a concurrent expiry may delete its files.
    Consumer<ThawException> warn =
        e ->
            LOG.warn(
                "Files of an expired snapshot of {} may stay: {}", table.name(), e.getMessage());
    return SnapshotFiles.of(table.manifests(), expired, layout, reachable::hasManifest, warn);
  }
}
