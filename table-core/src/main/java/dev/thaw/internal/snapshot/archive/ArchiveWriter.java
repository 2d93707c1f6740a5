package dev.thaw.internal.snapshot.archive;

import static java.util.Objects.requireNonNull;

import dev.thaw.error.MissingFileException;
import dev.thaw.internal.base.path.Locations;
import dev.thaw.internal.snapshot.metadata.TableMetadata;
import dev.thaw.internal.storage.ReadAhead;
import dev.thaw.internal.storage.UnusedFiles;
import dev.thaw.io.InputFile;
import dev.thaw.io.Storage;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Writes packs that follow a table's archive. They are part of it once the root is committed. */
public final class ArchiveWriter {
  private static final Logger LOG = LoggerFactory.getLogger(ArchiveWriter.class);

  private final ReadAhead reads;
  private final Storage storage;
  private final TableMetadata table;
  private final List<String> written = new ArrayList<>();
  private @Nullable PackHeader newest;
  private @Nullable ArchiveRoot root;

  /** If the table's newest pack is lost, this begins a new archive. */
  public ArchiveWriter(ReadAhead reads, TableMetadata table) {
    this.reads = reads;
    this.storage = reads.storage();
    this.table = table;
    this.newest = new Archive(storage, table).newestHeader();
    this.root = newest == null ? null : ArchiveRoot.in(table);
  }

  /** The end of what is archived already; 0 if nothing is. */
  public long untilMillis() {
    return root == null ? 0 : root.untilMillis();
  }

  /**
   * Writes one pack; see {@link Span} for the arguments.
   *
   * @param moments oldest first
   * @param files the locations of the files to copy
   */
  public void add(
      long fromMillis,
      long untilMillis,
      List<Archive.Moment> moments,
      @Nullable Long baseId,
      long nextId,
      List<String> files) {
    String name = Span.newPackName(requireNonNull(table.uuid()), untilMillis);
    List<Long> ids = moments.stream().map(moment -> moment.snapshot().id()).distinct().toList();
    long since = root == null ? fromMillis : root.sinceMillis();
    Span span = new Span(name, fromMillis, untilMillis, baseId, nextId, ids);
    PackHeader header = PackHeader.after(newest, since, table, span, moments);
    String location = Locations.child(ArchiveRoot.folderOf(table), name);
    written.add(location);
    try (PackWriter pack = new PackWriter(storage, location)) {
      ReadAhead.Series series =
          reads.series(files.stream().map(file -> new ReadAhead.Wanted(file, 0)).toList());
      for (String file : files) {
        series.reach(file);
        copy(file, pack);
      }
      pack.finish(header);
    }
    newest = header;
    root = new ArchiveRoot(name, since, untilMillis);
  }

  /** A damaged snapshot must be able to expire. Reading it from the archive fails on that file. */
  private void copy(String location, PackWriter pack) {
    try (InputFile file = reads.open(location, 0)) {
      file.expect(List.of(new InputFile.Range(0, file.length())));
      pack.add(location, file);
    } catch (MissingFileException e) {
      LOG.warn("Cannot archive {}, which is missing", location);
    }
  }

  /** The root that includes the new packs; null if none was written. */
  public @Nullable ArchiveRoot newRoot() {
    return written.isEmpty() ? null : root;
  }

  /** Deletes the new packs. Call it only if their root was certainly not committed. */
  public void discard() {
    UnusedFiles.delete(storage, written);
  }
}
