package dev.thaw.internal.operation.edit;

import dev.thaw.internal.data.spill.Workspace;
import dev.thaw.internal.read.deletes.LiveFiles;
import dev.thaw.internal.snapshot.metadata.StoredSnapshot;
import dev.thaw.internal.snapshot.metadata.TableMetadata;
import dev.thaw.internal.snapshot.store.TableHandle;
import java.util.List;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The state that one attempt of a commit builds on. */
record AttemptBase(TableMetadata metadata, @Nullable StoredSnapshot snapshot, LiveFiles files) {
  private static final int COMMITS_SHOWN = 3;

  static AttemptBase of(
      TableHandle table,
      TableMetadata metadata,
      @Nullable StoredSnapshot snapshot,
      Workspace workspace) {
    return new AttemptBase(
        metadata, snapshot, new LiveFiles(table, metadata, snapshot, workspace.memoryBytes()));
  }

  long sequenceNumber() {
    return snapshot == null ? 0 : snapshot.sequenceNumber();
  }

  /** Says what has happened since an earlier state, for a conflict's message. */
  String describeSince(@Nullable StoredSnapshot earlier) {
    List<StoredSnapshot> commits =
        snapshot == null
            ? List.of()
            : metadata.history().ancestry(snapshot).stream()
                .takeWhile(
                    commit -> earlier == null || commit.sequenceNumber() > earlier.sequenceNumber())
                .filter(commit -> !commit.operation().equals("replace"))
                .toList();
    if (commits.isEmpty()) {
      return "the move to " + (snapshot == null ? "no snapshot" : "snapshot " + snapshot.id());
    }
    return commits.stream()
        .limit(COMMITS_SHOWN)
        .map(commit -> commit.id() + " (" + commit.operation() + ")")
        .collect(
            Collectors.joining(
                ", ",
                commits.size() == 1 ? "snapshot " : "one of the snapshots ",
                commits.size() > COMMITS_SHOWN
                    ? " and " + (commits.size() - COMMITS_SHOWN) + " more"
                    : ""));
  }
}
