package dev.thaw.internal.snapshot.archive;

import com.fasterxml.jackson.core.Version;
import dev.thaw.internal.snapshot.metadata.History;
import dev.thaw.internal.snapshot.metadata.StoredSnapshot;
import dev.thaw.internal.snapshot.metadata.TableMetadata;
import dev.thaw.internal.snapshot.store.MetadataStore;
import dev.thaw.internal.snapshot.store.OtherTables;
import dev.thaw.internal.snapshot.store.TableHandle;
import java.io.Serializable;
import java.util.List;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The times and snapshot ids that a read asks for. Those that only the archive has are added to a
 * read-only view of the table, in which they are found like any retained snapshot. What the archive
 * lacks too is left out, so the read then refuses it as expired.
 */
public record Recall(List<Long> times, List<Long> snapshotIds) implements Serializable {
  public static final Recall NOTHING = new Recall(List.of(), List.of());

  public static Recall ofTimes(long... millis) {
    return new Recall(LongStream.of(millis).boxed().toList(), List.of());
  }

  public static Recall ofSnapshots(long... ids) {
    return new Recall(List.of(), LongStream.of(ids).boxed().toList());
  }

  /** For the changes at or after a time, which begin with the state just before it. */
  public static Recall ofChangesSince(long millis) {
    return ofTimes(millis - 1, millis);
  }

  public Recall and(Recall other) {
    return new Recall(
        Stream.concat(times.stream(), other.times.stream()).toList(),
        Stream.concat(snapshotIds.stream(), other.snapshotIds.stream()).toList());
  }

  /** The table as of its last refresh. It is the table itself if the archive has no part in it. */
  public TableHandle in(TableHandle table) {
    MetadataStore.Version version = table.version();
    RecalledSnapshots found = table.explained(() -> find(table, version.metadata()));
    if (found.isEmpty()) {
      return table;
    }
    return new TableHandle(
        table.name(),
        new View(table, found),
        new ArchivedFiles(table, found),
        found.addTo(version),
        OtherTables.NONE);
  }

  /**
   * For planning, which may also look into earlier metadata files. Reading the added snapshots
   * takes {@link #in}.
   */
  public TableMetadata addTo(TableHandle table, TableMetadata metadata) {
    History history = table.explained(() -> find(table, metadata)).addTo(metadata).history();
    return metadata.withHistory(
        history.withEarlier(new MetadataLog(table.storage(), metadata, table.version().file())));
  }

  /** As above, for the table as of its last refresh. */
  public TableMetadata addTo(TableHandle table) {
    return addTo(table, table.metadata());
  }

  private RecalledSnapshots find(TableHandle table, TableMetadata metadata) {
    RecalledSnapshots found = new RecalledSnapshots();
    ArchiveRoot root = ArchiveRoot.in(metadata);
    if (root == null || equals(NOTHING)) {
      return found;
    }
    History history = metadata.history();
    Archive archive = new Archive(table.storage(), metadata);
    for (long asked : times) {
      // The refusal of too early a time should name the archive's first.
      long time = Math.max(asked, root.sinceMillis());
      Archive.Moment moment = archive.at(time);
      if (moment != null) {
        found.addArchived(time, moment);
      } else {
        found.addRetained(history, time, history.loggedAt(time));
      }
    }
    for (long id : snapshotIds) {
      StoredSnapshot retained = history.find(id);
      Archive.Moment moment = retained == null ? archive.of(id) : null;
      if (moment != null) {
        found.addArchived(moment.fromMillis(), moment);
      } else {
        found.addRetained(history, null, retained);
      }
    }
    return found;
  }

  private record View(TableHandle table, RecalledSnapshots found) implements MetadataStore {
    @Override
    public Version load(@Nullable Version known) {
      Version now = table.refreshVersion();
      return known != null && known.stamp().equals(now.stamp()) ? known : found.addTo(now);
    }

    @Override
    public @Nullable Version swap(@Nullable Version base, TableMetadata next) {
      throw ArchivedFiles.readOnly();
    }
  }
}
