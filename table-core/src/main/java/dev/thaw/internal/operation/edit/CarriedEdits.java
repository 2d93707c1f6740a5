package dev.thaw.internal.operation.edit;

import dev.thaw.internal.base.path.UniqueIds;
import dev.thaw.internal.data.spill.Workspace;
import dev.thaw.internal.read.deletes.BranchFiles;
import dev.thaw.internal.read.deletes.FileRows;
import dev.thaw.internal.read.deletes.LiveFiles;
import dev.thaw.internal.snapshot.commit.CommitTarget;
import dev.thaw.internal.snapshot.commit.FileChanges;
import dev.thaw.internal.snapshot.manifest.ContentFile;
import dev.thaw.internal.snapshot.metadata.StoredSnapshot;
import dev.thaw.internal.snapshot.metadata.TableMetadata;
import dev.thaw.internal.snapshot.store.TableHandle;
import dev.thaw.internal.write.files.NewFiles;
import dev.thaw.internal.write.files.PositionDeleteWriter;
import dev.thaw.internal.write.files.WritePlan;
import dev.thaw.internal.write.files.WrittenFiles;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/**
 * Makes earlier commits' changes again on a branch where the rows that they removed have moved to
 * other files, as in a compaction. It is for a table without a key. The rows are found by value, as
 * a statement's are, and the data files that the commits added are used as they are.
 */
public final class CarriedEdits {
  private final TableHandle table;
  private final String branch;
  private final WritePlan plan;
  private final Workspace workspace = Workspace.standard();
  private final NewFiles copies;
  private final NewFiles positionDeletes;
  private final ChosenRows removal;
  // Each added data file, with the rows that a later one of the commits deleted.
  private final List<FileRows> added;

  /**
   * @param touched the data files of {@code parent} that have lost rows in {@code last}
   * @param gone the files of {@code parent} that the branch no longer has
   */
  public CarriedEdits(
      TableHandle table,
      TableMetadata base,
      String branch,
      @Nullable StoredSnapshot parent,
      StoredSnapshot last,
      Set<String> touched,
      Set<String> gone) {
    this.table = table;
    this.branch = branch;
    this.plan = WritePlan.of(table, base, Map.of());
    this.copies = new NewFiles(table.storage(), plan);
    this.positionDeletes = new NewFiles(table.storage(), plan);
    BranchFiles before = new BranchFiles(table, base, branch, parent, workspace);
    LiveFiles after = new LiveFiles(table, base, last, workspace);
    this.added =
        liveRows(after, location -> before.files().find(location) == null).values().stream()
            .map(live -> FileRows.allExcept(live.entry(), live.rows()))
            .toList();
    Map<String, FileRows> left = liveRows(after, touched::contains);
    List<FileRows> removed = new ArrayList<>(liveRows(before.files(), touched::contains).values());
    for (FileRows rows : removed) {
      FileRows stay = left.get(rows.file().location());
      rows.rows().andNot(stay == null ? new RoaringBitmap() : stay.rows());
    }
    removed.removeIf(rows -> rows.rows().isEmpty());
    StatementKind kind = StatementKind.DELETE;
    Statement statement =
        new Statement(kind, UniqueIds.next(), 0, plan, CommitTarget.branch(branch), List.of());
    FileEditor editor = new FileEditor(table, statement, copies);
    List<FileEdit> edits = new ArrayList<>();
    for (FileRows rows : removed) {
      // A file that is gone needs no copy: its rows are looked for in the first attempt.
      edits.addAll(
          gone.contains(rows.file().location())
              ? List.of(new FileEdit(rows.file().location(), rows.rows(), null))
              : editor.remove(before, List.of(rows)));
    }
    this.removal = new ChosenRows(kind, before, edits, editor, workspace.memoryBytes());
  }

  private static Map<String, FileRows> liveRows(LiveFiles files, Predicate<String> wanted) {
    Map<String, FileRows> rows = new LinkedHashMap<>();
    files.data().stream()
        .filter(entry -> wanted.test(entry.file().location()))
        .forEach(entry -> rows.put(entry.file().location(), FileRows.all(entry)));
    files.keepLive(List.copyOf(rows.values()));
    return rows;
  }

  /**
   * The changes for one attempt to commit. A later attempt looks only at what is new.
   *
   * @throws CommitConflictException if one of the removed rows is gone
   */
  public FileChanges at(
      TableMetadata base, @Nullable StoredSnapshot head, Map<String, String> summary) {
    BranchFiles files = new BranchFiles(table, base, branch, head, workspace);
    Collection<FileEdit> edits = removal.at(files);
    copies.deleteAllExcept(edits.stream().flatMap(edit -> edit.newFiles().stream()).toList());
    WrittenFiles noRows = new WrittenFiles(plan.tableUuid(), plan.schema(), plan.spec(), List.of());
    FileChanges removals =
        EditedFiles.of(files, edits, noRows, summary, plan.properties(), positionDeletes, workspace)
            .changes();
    List<ContentFile> all = new ArrayList<>(removals.added());
    added.forEach(rows -> all.add(rows.file()));
    List<PositionDeleteWriter.Deletion> ownDeletes =
        added.stream()
            .filter(rows -> !rows.rows().isEmpty())
            .map(rows -> new PositionDeleteWriter.Deletion(rows, List.of()))
            .toList();
    all.addAll(
        PositionDeleteWriter.write(
                ownDeletes,
                base.formatVersion(),
                plan.properties(),
                files.files().files(),
                positionDeletes)
            .added());
    return new FileChanges(all, removals.removed(), summary).keeping(removals.keptSequences());
  }

  public void discardAttempt() {
    positionDeletes.deleteAll();
  }

  public void keepAttempt() {
    copies.handOver();
    positionDeletes.handOver();
  }

  public void abandon() {
    copies.deleteAll();
  }
}
