package dev.thaw.table;

import dev.thaw.internal.snapshot.metadata.History;
import dev.thaw.internal.snapshot.metadata.StoredSnapshot;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A table's rows after one commit.
 *
 * @param operation {@code append}, {@code overwrite}, {@code delete} or {@code replace}
 * @param summary counts of rows and files, by Iceberg's names
 * @param refs the tags and branches that point at it
 */
public record Snapshot(
    long id,
    @Nullable Long parentId,
    long sequenceNumber,
    Instant timestamp,
    String operation,
    Map<String, String> summary,
    List<String> refs) {
  static Snapshot of(StoredSnapshot stored, History history) {
    List<String> refs =
        history.refs().entrySet().stream()
            .filter(ref -> ref.getValue().snapshotId() == stored.id())
            .map(Map.Entry::getKey)
            .sorted()
            .toList();
    return new Snapshot(
        stored.id(),
        stored.parentId(),
        stored.sequenceNumber(),
        Instant.ofEpochMilli(stored.timestampMillis()),
        stored.operation(),
        stored.summary(),
        refs);
  }
}
