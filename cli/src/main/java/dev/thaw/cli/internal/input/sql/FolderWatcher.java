package dev.thaw.cli.internal.input.sql;

import static java.util.Objects.requireNonNull;

import dev.thaw.cli.internal.input.InputFolder;
import dev.thaw.cli.internal.input.ListedFile;
import dev.thaw.cli.internal.input.order.FileOrder;
import dev.thaw.cli.internal.input.order.ReadRules;
import dev.thaw.error.InvalidInputException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.flink.core.fs.Path;

/** Finds, checks and orders the files that are new in a table's folder. For one thread. */
final class FolderWatcher {
  private final FileTable table;
  private final FileOrder order;
  private final boolean writes;
  private final Instant started = Instant.now().truncatedTo(ChronoUnit.SECONDS);
  private final Map<Path, ListedFile> seen = new HashMap<>();

  /** Files that were assigned before the job was restored, and have not been listed since. */
  private final Set<Path> restored;

  private boolean hasFailed;

  FolderWatcher(FileBulkFormat rows, ReadRules rules, FoundFiles state) {
    this.table = rows.table();
    this.order = new FileOrder(table.format(), rows.request(), rules);
    this.writes = rules.checksRows();
    state.found().forEach(file -> seen.put(file.path(), file));
    this.restored = new HashSet<>(seen.keySet());
    restored.addAll(state.foundByPath());
  }

  Duration interval() {
    return requireNonNull(table.interval());
  }

  List<ListedFile> newFiles() throws IOException {
    if (hasFailed || !table.folder().exists()) {
      return List.of();
    }
    // Flink keeps polling while the job fails, and later files must not overtake the failed one.
    hasFailed = true;
    try {
      List<ListedFile> files = order.next(unseen(table.folder().list()));
      hasFailed = false;
      return files;
    } catch (InvalidInputException e) {
      throw writes ? new InvalidInputException(e.getMessage() + whatWasCommitted(), e) : e;
    }
  }

  private List<ListedFile> unseen(List<ListedFile> listed) throws IOException {
    List<ListedFile> unseen = new ArrayList<>();
    List<ListedFile> taken = new ArrayList<>();
    for (ListedFile file : listed) {
      ListedFile earlier = seen.putIfAbsent(file.path(), file);
      if (earlier != null && !earlier.equals(file)) {
        throw changed(file);
      } else if (restored.remove(file.path())) {
        taken.add(file);
      } else if (earlier == null) {
        unseen.add(file);
      }
    }
    unseen.forEach(table.partitions()::values);
    if (!taken.isEmpty()) {
      order.restore(taken);
    }
    return unseen;
  }

  /**
   * Refuses files that have changed or moved with their folder while the job was stopped. A file
   * that is gone is no fault.
   */
  static void checkUnchanged(InputFolder folder, List<ListedFile> found) {
    try {
      if (!folder.exists()) {
        return;
      }
      String root = folder.root().getFileSystem().getFileStatus(folder.root()).getPath().toString();
      Map<Path, ListedFile> now = new HashMap<>();
      folder.list().forEach(file -> now.put(file.path(), file));
      for (ListedFile file : found) {
        if (!file.path().toString().startsWith(root)) {
          throw new InvalidInputException(
              ("The job has read %s, but its 'path' now means %s, whose files would all count as"
                      + " new. Run the command in the folder where it first ran.")
                  .formatted(file, root));
        } else if (!now.getOrDefault(file.path(), file).equals(file)) {
          throw changed(file);
        }
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static InvalidInputException changed(ListedFile file) {
    return new InvalidInputException(
        file
            + " has changed since it was found, and a file is read only once. Write each"
            + " file under a name that starts with a dot, and rename it when it is complete.");
  }

  private String whatWasCommitted() {
    return " Only rows of files that were found earlier may have been committed. `thaw log TABLE`"
        + " lists the commits since the job started at %s, and CALL".formatted(started)
        + " sys.rollback_to_snapshot('TABLE', ID) with the snapshot before them undoes them.";
  }
}
