package dev.thaw.internal.operation.refs;

import dev.thaw.error.StorageException;
import dev.thaw.internal.base.path.FileNames;
import dev.thaw.internal.base.path.Locations;
import dev.thaw.internal.base.path.OwnedIds;
import dev.thaw.internal.data.spill.Workspace;
import dev.thaw.internal.operation.ingest.SinkTag;
import dev.thaw.internal.read.deletes.FileRows;
import dev.thaw.internal.read.deletes.LiveFiles;
import dev.thaw.internal.snapshot.commit.FileChanges;
import dev.thaw.internal.snapshot.commit.StagedWrites;
import dev.thaw.internal.snapshot.manifest.ContentFile;
import dev.thaw.internal.snapshot.manifest.ManifestEntry;
import dev.thaw.internal.snapshot.metadata.DeletedKeyFiles;
import dev.thaw.internal.snapshot.metadata.History;
import dev.thaw.internal.snapshot.metadata.StoredSnapshot;
import dev.thaw.internal.snapshot.metadata.TableMetadata;
import dev.thaw.internal.snapshot.store.TableHandle;
import dev.thaw.internal.storage.UnusedFiles;
import dev.thaw.internal.write.files.NewFiles;
import dev.thaw.internal.write.files.PositionDeleteWriter;
import dev.thaw.internal.write.files.WritePlan;
import dev.thaw.io.InputFile;
import java.io.IOException;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Writes the files with which a child of a retained snapshot has an archived snapshot's rows. */
final class RestoredFiles {
  private static final int BUFFER_BYTES = 1 << 20;

  private final TableHandle table;
  private final TableHandle past;
  private final @Nullable StoredSnapshot parent;
  private final StoredSnapshot archived;
  private final WritePlan plan;
  private final NewFiles positionDeletes;
  private final List<String> copies = new ArrayList<>();

  /** {@code past} can read both snapshots. */
  RestoredFiles(
      TableHandle table,
      TableHandle past,
      @Nullable StoredSnapshot parent,
      StoredSnapshot archived) {
    this.table = table;
    this.past = past;
    this.parent = parent;
    this.archived = archived;
    this.plan = WritePlan.of(table, table.metadata(), Map.of());
    this.positionDeletes = new NewFiles(table.storage(), plan);
  }

  FileChanges write(TableMetadata base) {
    Workspace workspace = Workspace.standard();
    LiveFiles from = new LiveFiles(past, base, parent, workspace);
    LiveFiles to = new LiveFiles(past, base, archived, workspace);
    List<ContentFile> added = new ArrayList<>();
    Map<String, Long> sequences = new HashMap<>();
    Set<String> newPositions = new HashSet<>();
    for (ManifestEntry deletes : to.deletesNotIn(from)) {
      if (deletes.file().content() == ContentFile.Content.EQUALITY_DELETES) {
        addCopy(deletes, added, sequences);
      } else {
        newPositions.add(deletes.file().identity());
      }
    }
    // Position deletes name their data file, so they are written anew.
    List<PositionDeleteWriter.Deletion> deletions = new ArrayList<>();
    for (ManifestEntry data : to.data()) {
      boolean shared = has(from, data);
      ContentFile file = shared ? data.file() : addCopy(data, added, sequences);
      List<ContentFile> deletes = to.positionDeletesOf(data);
      if (deletes.stream().anyMatch(one -> !shared || newPositions.contains(one.identity()))) {
        FileRows live = FileRows.all(data);
        to.keepLive(List.of(live), List.of());
        FileRows deleted =
            FileRows.allExcept(ManifestEntry.uncommitted(file, data.dataSequence()), live.rows());
        if (!deleted.rows().isEmpty()) {
          deletions.add(new PositionDeleteWriter.Deletion(deleted, List.of()));
        }
      }
    }
    added.addAll(
        PositionDeleteWriter.write(
                deletions, base.formatVersion(), plan.properties(), to.files(), positionDeletes)
            .added());
    List<ContentFile> removed =
        Stream.concat(
                from.data().stream().filter(data -> !has(to, data)), from.deletesNotIn(to).stream())
            .map(ManifestEntry::file)
            .toList();
    Map<String, String> summary =
        Map.of(
            ArchivedRollback.RESTORED,
            Long.toString(archived.id()),
            StagedWrites.RESTORED_SEQUENCE,
            Long.toString(archived.sequenceNumber()),
            DeletedKeyFiles.SUMMARY_KEY,
            copyOfDeletedKeys(base).text());
    return new FileChanges("overwrite", added, removed, summary, sequences);
  }

  void deleteAll() {
    UnusedFiles.delete(table.storage(), copies);
    positionDeletes.deleteAll();
  }

  private static boolean has(LiveFiles files, ManifestEntry data) {
    ManifestEntry found = files.find(data.file().location());
    return found != null && found.dataSequence() == data.dataSequence();
  }

  /** The copy keeps its sequence number, so that the same equality deletes apply. */
  private ContentFile addCopy(
      ManifestEntry entry, List<ContentFile> added, Map<String, Long> sequences) {
    ContentFile file = entry.file();
    ContentFile copy = file.at(copy(file.location()));
    added.add(copy);
    sequences.put(copy.identity(), entry.dataSequence());
    return copy;
  }

  private DeletedKeyFiles copyOfDeletedKeys(TableMetadata base) {
    return new DeletedKeyFiles(
        DeletedKeyFiles.at(base, History.MAIN, archived, table.nowMillis()).files().stream()
            .map(
                file ->
                    new DeletedKeyFiles.File(
                        copy(file.location()), file.rows(), file.bytes(), file.millis()))
            .toList());
  }

  private String copy(String original) {
    String name =
        FileNames.ofCopy(
            OwnedIds.next(plan.tableUuid()), SinkTag.removeFrom(Locations.name(original)));
    String location = Locations.child(plan.dataFolder(), name);
    copies.add(location);
    try (InputFile in = past.storage().open(original);
        OutputStream out = table.storage().create(location)) {
      long length = in.length();
      for (long done = 0; done < length; done += BUFFER_BYTES) {
        out.write(in.read(done, (int) Math.min(BUFFER_BYTES, length - done)));
      }
    } catch (IOException e) {
      throw new StorageException("write", location, e);
    }
    return location;
  }
}
