package dev.thaw.testing;

import dev.thaw.filter.Filter;
import dev.thaw.internal.TableAccess;
import dev.thaw.internal.data.spill.Workspace;
import dev.thaw.internal.operation.compact.CompactionResult;
import dev.thaw.internal.operation.compact.Compactor;
import dev.thaw.internal.operation.compact.ConversionCommit;
import dev.thaw.internal.operation.compact.ConversionPlan;
import dev.thaw.internal.operation.compact.ConversionTask;
import dev.thaw.internal.operation.compact.LocalTaskRunner;
import dev.thaw.internal.operation.compact.RewriteCommit;
import dev.thaw.internal.operation.compact.RewritePlan;
import dev.thaw.internal.operation.compact.RewrittenFiles;
import dev.thaw.internal.operation.compact.TaskRunner;
import dev.thaw.internal.read.deletes.BranchFiles;
import dev.thaw.internal.read.deletes.LiveFiles;
import dev.thaw.internal.snapshot.manifest.ContentFile;
import dev.thaw.internal.snapshot.manifest.ManifestEntry;
import dev.thaw.internal.snapshot.metadata.History;
import dev.thaw.table.Table;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.Serializable;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Maintenance that is planned and carried out now, and committed when a test says. */
public final class Compactions {
  /** Work that waits for its commit. */
  public interface Pending {
    CompactionResult commit();
  }

  private Compactions() {}

  /** Rewrites every file. */
  public static Pending rewrite(Table table) {
    return rewrite(
        table, Filter.all(), null, Map.of("rewrite-all", "true"), Workspace.standard(), true);
  }

  public static Pending rewrite(
      Table table,
      Filter where,
      String order,
      Map<String, String> options,
      Workspace workspace,
      boolean allOrNothing) {
    RewritePlan plan = compactor(table).planRewrite(where, order, options);
    List<RewrittenFiles> results = runElsewhere(table, plan.tasks(), workspace);
    return () ->
        RewriteCommit.commit(TableAccess.handle(table), plan, results, allOrNothing, workspace);
  }

  public static Pending conversion(Table table, Workspace workspace) {
    ConversionPlan plan = compactor(table).planConversion();
    List<ConversionTask.Matches> results = runElsewhere(table, plan.tasks(), workspace);
    return () -> ConversionCommit.commit(TableAccess.handle(table), plan, results);
  }

  private static Compactor compactor(Table table) {
    return new Compactor(
        TableAccess.handle(table),
        History.MAIN,
        TaskRunner.local(TableAccess.handle(table), Workspace.standard()));
  }

  /** The current data or delete files of one kind. */
  public static List<ContentFile> files(Table table, ContentFile.Content content) {
    LiveFiles live =
        BranchFiles.of(TableAccess.handle(table), TableAccess.handle(table).refresh(), History.MAIN)
            .files();
    return Stream.concat(live.data().stream(), live.deletes().stream())
        .map(ManifestEntry::file)
        .filter(file -> file.content() == content)
        .toList();
  }

  /** Tasks and results travel as bytes, to a table of their own. */
  private static <R extends Serializable> List<R> runElsewhere(
      Table table, List<? extends TaskRunner.Task<R>> tasks, Workspace workspace) {
    LocalTaskRunner worker =
        new LocalTaskRunner(
            TableAccess.handle(Warehouse.reopen(table, TableAccess.handle(table).storage())),
            workspace);
    return tasks.stream().map(task -> copy(worker.run(copy(task)))).toList();
  }

  @SuppressWarnings({"unchecked", "BanSerializableRead"}) // It reads what it has just written.
  private static <T extends Serializable> T copy(T value) {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (ObjectOutputStream out = new ObjectOutputStream(bytes)) {
      out.writeObject(value);
      out.flush();
      return (T) new ObjectInputStream(new ByteArrayInputStream(bytes.toByteArray())).readObject();
    } catch (IOException | ClassNotFoundException e) {
      throw new AssertionError(e);
    }
  }
}
