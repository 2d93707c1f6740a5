package dev.thaw.internal.operation.count;

import dev.thaw.internal.base.option.TableProperty;
import dev.thaw.internal.data.spill.Workspace;
import dev.thaw.internal.snapshot.commit.CommitTarget;
import dev.thaw.internal.snapshot.metadata.History;
import dev.thaw.internal.snapshot.metadata.StoredSnapshot;
import dev.thaw.internal.snapshot.metadata.TableProperties;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Counts the rows that one statement's commits add and remove, per table and branch. Thread-safe.
 */
public final class StatementRowCounts {
  private static final Logger LOG = LoggerFactory.getLogger(StatementRowCounts.class);
  private static final Duration EXPIRY_MARGIN = Duration.ofMinutes(1);

  private record Target(String name, String location, CommitTarget destination) {
    String describe() {
      return name
          + (destination.branch().equals(History.MAIN) ? "" : ", branch " + destination.branch())
          + (destination.wapId() == null ? "" : ", staged as " + destination.wapId());
    }
  }

  private final Map<Target, RowCounter> counters = new ConcurrentHashMap<>();

  /**
   * Adds a commit. It counts at once only if automatic expiry may soon delete what the count reads.
   */
  public void add(RowCommit commit) {
    RowCounter counter =
        counters.computeIfAbsent(
            new Target(commit.table().name(), commit.metadata().location(), commit.destination()),
            target -> new RowCounter(Workspace.standard()));
    counter.add(commit);
    if (parentMayExpireSoon(commit)) {
      catchUp(counter);
    }
  }

  private static boolean parentMayExpireSoon(RowCommit commit) {
    TableProperties properties = commit.metadata().properties();
    StoredSnapshot snapshot = commit.snapshot();
    StoredSnapshot parent =
        snapshot == null ? null : commit.metadata().history().parentOf(snapshot);
    long shortestLife =
        Math.min(
            properties.get(TableProperty.MIN_SNAPSHOT_AGE),
            properties.get(TableProperty.MAX_SNAPSHOT_AGE));
    return parent != null
        && properties.get(TableProperty.AUTO_EXPIRY)
        && commit.table().nowMillis() + EXPIRY_MARGIN.toMillis() - parent.timestampMillis()
            > shortestLife;
  }

  /**
   * Counts the rows that the commits so far have removed. After a failure, the next call retries.
   */
  public void catchUp() {
    counters.values().forEach(StatementRowCounts::catchUp);
  }

  private static void catchUp(RowCounter counter) {
    try {
      counter.countRemoved();
    } catch (RuntimeException e) {
      LOG.info("Removed rows will be counted later", e);
    }
  }

  public boolean hasCommits() {
    return !counters.isEmpty();
  }

  /**
   * Returns one line per table and branch, such as {@code db.t: 2 rows added, 1 removed}.
   *
   * @param expected the names of the tables that get a line even if nothing was committed to them
   */
  public List<String> lines(Set<String> expected) {
    Stream<String> untouched =
        expected.stream()
            .filter(name -> counters.keySet().stream().map(Target::name).noneMatch(name::equals))
            .map(name -> name + ": 0 rows added, 0 removed");
    Stream<String> written =
        counters.entrySet().stream()
            .map(entry -> entry.getKey().describe() + ": " + describe(entry.getValue()));
    return Stream.concat(written, untouched).sorted().toList();
  }

  private static String describe(RowCounter counter) {
    long rows = counter.added();
    String added = String.format(Locale.ROOT, "%,d %s added", rows, rows == 1 ? "row" : "rows");
    try {
      return added + String.format(Locale.ROOT, ", %,d removed", counter.countRemoved());
    } catch (RuntimeException e) {
      // The write has succeeded, and must not look as if it had failed.
      String cause = Objects.toString(e.getMessage(), e.toString());
      return added + ". The removed rows could not be counted: " + cause;
    }
  }
}
