package dev.thaw.testing;

import dev.thaw.filter.Filter;
import dev.thaw.internal.compact.Conversion;
import dev.thaw.internal.compact.ConversionCommit;
import dev.thaw.internal.compact.ConversionPlan;
import dev.thaw.internal.compact.ConversionTask;
import dev.thaw.internal.compact.Head;
import dev.thaw.internal.compact.Outcome;
import dev.thaw.internal.compact.Rewrite;
import dev.thaw.internal.compact.RewriteCommit;
import dev.thaw.internal.compact.RewritePlan;
import dev.thaw.internal.compact.Rewritten;
import dev.thaw.internal.compact.Task;
import dev.thaw.internal.compact.Worker;
import dev.thaw.internal.deletes.LiveFiles;
import dev.thaw.internal.manifest.ContentFile;
import dev.thaw.internal.manifest.ManifestEntry;
import dev.thaw.internal.metadata.History;
import dev.thaw.internal.sort.Workspace;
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
    Outcome commit();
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
    RewritePlan plan = new Rewrite(table.internal(), History.MAIN, where, order, options).plan();
    List<Rewritten> results = runElsewhere(table, plan.tasks(), workspace);
    return () -> RewriteCommit.commit(table.internal(), plan, results, allOrNothing);
  }

  public static Pending conversion(Table table, Workspace workspace) {
    ConversionPlan plan = new Conversion(table.internal(), History.MAIN).plan();
    List<ConversionTask.Matches> results = runElsewhere(table, plan.tasks(), workspace);
    return () -> ConversionCommit.commit(table.internal(), plan, results);
  }

  /** The current data or delete files of one kind. */
  public static List<ContentFile> files(Table table, ContentFile.Content content) {
    LiveFiles live = Head.of(table.internal(), table.internal().refresh(), History.MAIN).files();
    return Stream.concat(live.data().stream(), live.deletes().stream())
        .map(ManifestEntry::file)
        .filter(file -> file.content() == content)
        .toList();
  }

  /** Tasks and results travel as bytes, to a table of their own. */
  private static <R extends Serializable> List<R> runElsewhere(
      Table table, List<? extends Task<R>> tasks, Workspace workspace) {
    Worker worker =
        new Worker(Warehouse.reopen(table, table.internal().storage()).internal(), workspace);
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
