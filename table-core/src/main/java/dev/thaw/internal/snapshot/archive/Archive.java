package dev.thaw.internal.snapshot.archive;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.thaw.error.CorruptFileException;
import dev.thaw.error.MissingFileException;
import dev.thaw.internal.base.path.Locations;
import dev.thaw.internal.base.path.OwnedIds;
import dev.thaw.internal.snapshot.metadata.History;
import dev.thaw.internal.snapshot.metadata.StoredSnapshot;
import dev.thaw.internal.snapshot.metadata.TableMetadata;
import dev.thaw.io.Storage;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The expired states of a table's main branch, as one version of the table names them.
 *
 * <p>The archive keeps no file of the table from being deleted. A file of an archived snapshot is
 * either copied into a pack of that hour, or is used by a retained snapshot: the hourly tag before
 * or after it, or the oldest snapshot of the log. So a pack is freed by deleting it, and expiry and
 * orphan clean-up never read the archive to decide what else to keep.
 *
 * <p>A pack that is missing or damaged is logged, and its times are treated as not archived.
 */
public final class Archive {
  /** A snapshot, and a time in which it was current. The end is exclusive. */
  public record Moment(long fromMillis, long untilMillis, StoredSnapshot snapshot) {}

  private static final Logger LOG = LoggerFactory.getLogger(Archive.class);
  private static final int CACHED_HEADERS = 4;

  private final Storage storage;
  private final TableMetadata table;
  private final @Nullable ArchiveRoot root;
  private final Cache<String, Optional<PackHeader>> headers =
      Caffeine.newBuilder().executor(Runnable::run).maximumSize(CACHED_HEADERS).build();

  public Archive(Storage storage, TableMetadata table) {
    this.storage = storage;
    this.table = table;
    this.root = ArchiveRoot.in(table);
  }

  /** Oldest first. It reads each pack's header as the stream reaches it. */
  public Stream<Moment> moments() {
    return spansAfter(Long.MIN_VALUE)
        .flatMap(span -> header(span.pack()).stream())
        .flatMap(header -> header.moments().stream());
  }

  /** The earliest time from which the archive has every state up to this time. */
  public long extendBack(long millis) {
    long since = millis;
    List<Span> spans = spansAfter(Long.MIN_VALUE).toList();
    for (int i = spans.size() - 1;
        i >= 0 && spans.get(i).untilMillis() >= since && isHeld(spans.get(i));
        i--) {
      since = Math.min(since, spans.get(i).fromMillis());
    }
    return root == null ? millis : Math.min(millis, Math.max(since, root.sinceMillis()));
  }

  /** The packs' locations, oldest first. */
  public List<String> files() {
    return spansAfter(Long.MIN_VALUE).map(span -> pack(span.pack()).location()).toList();
  }

  /** The table's packs in storage that end by a time, whether any version names them or not. */
  public static List<String> storedBefore(Storage storage, TableMetadata table, long millis) {
    return storedIn(storage, table, table.location()).stream()
        .filter(pack -> Span.untilOf(Locations.name(pack)) <= millis)
        .toList();
  }

  /** All of the table's packs in a location that it has or once had. */
  public static List<String> storedIn(Storage storage, TableMetadata table, String location) {
    String folder = ArchiveRoot.folderIn(location);
    return storage.listNames(folder).stream()
        .filter(name -> name.matches(Span.PACK_NAME) && OwnedIds.isOf(table.uuid(), name))
        .map(name -> Locations.child(folder, name))
        .toList();
  }

  /** Null if that time is not archived, or can no longer be read. */
  @Nullable Moment at(long millis) {
    return spansAfter(millis)
        .limit(1)
        .flatMap(
            span ->
                readable(
                    span, moment -> moment.fromMillis <= millis && millis < moment.untilMillis))
        .findFirst()
        .orElse(null);
  }

  /** Null if that snapshot is not archived, or can no longer be read. */
  public @Nullable Moment of(long snapshotId) {
    return spansAfter(Long.MIN_VALUE)
        .filter(span -> span.snapshotIds().contains(snapshotId))
        .flatMap(span -> readable(span, moment -> moment.snapshot.id() == snapshotId))
        .findFirst()
        .orElse(null);
  }

  /** The packs that may hold a file of the moment's snapshot, in the order in which to search. */
  List<Pack> packsFor(Moment moment) {
    return restOfHour(moment.untilMillis - 1).stream().map(span -> pack(span.pack())).toList();
  }

  /** Null if there is none, or it is lost. */
  @Nullable PackHeader newestHeader() {
    return root == null ? null : header(root.newestPack()).orElse(null);
  }

  private Stream<Moment> readable(Span span, Predicate<Moment> wanted) {
    return header(span.pack()).stream()
        .flatMap(
            header ->
                header.moments().stream()
                    .filter(wanted)
                    .filter(moment -> header.agreesWith(table.layout(), moment.snapshot)))
        .filter(moment -> isHeld(span));
  }

  /** Whether the snapshots are still retained that hold the files which the packs leave out. */
  private boolean isHeld(Span first) {
    History history = table.history();
    long reached = first.fromMillis();
    for (Span span : restOfHour(first.untilMillis() - 1)) {
      Long baseId = span.baseId();
      if (span.fromMillis() != reached || (baseId != null && history.find(baseId) == null)) {
        return false;
      } else if (history.find(span.nextId()) != null) {
        return true;
      }
      reached = span.untilMillis();
    }
    return false;
  }

  private List<Span> restOfHour(long millis) {
    return spansAfter(millis).takeWhile(span -> span.hour() <= millis).toList();
  }

  /** The spans that end after a time, oldest first. */
  private Stream<Span> spansAfter(long millis) {
    PackHeader newest = root == null || millis >= root.untilMillis() ? null : newestHeader();
    if (root == null || newest == null) {
      return Stream.empty();
    }
    long after = Math.max(millis, root.sinceMillis());
    return Stream.concat(
            newest.groups().stream()
                .filter(group -> group.untilMillis() > after)
                .map(PackHeader.Group::pack),
            Stream.of(root.newestPack()))
        .flatMap(name -> header(name).stream())
        .flatMap(header -> header.spans().stream())
        .filter(span -> span.untilMillis() > after);
  }

  private Optional<PackHeader> header(String name) {
    return headers.get(name, this::read);
  }

  private Optional<PackHeader> read(String name) {
    Pack pack = pack(name);
    try {
      PackHeader header = pack.header();
      if (!header.tableUuid().equals(table.uuid())
          || header.spans().isEmpty()
          || !header.own().pack().equals(name)) {
        throw new CorruptFileException(pack.location(), "it has the content of another pack");
      }
      return Optional.of(header);
    } catch (MissingFileException | CorruptFileException e) {
      LOG.warn("A part of the archive of {} is lost: {}", table.location(), e.getMessage());
      return Optional.empty();
    }
  }

  private Pack pack(String name) {
    return new Pack(storage, Locations.child(ArchiveRoot.folderOf(table), name));
  }
}
