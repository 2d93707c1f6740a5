package dev.thaw.internal.operation.stream;

import dev.thaw.internal.data.encoding.KeyHash;
import dev.thaw.internal.snapshot.metadata.History;
import dev.thaw.internal.snapshot.metadata.StoredSnapshot;
import java.io.Serializable;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** One step of a {@link ChangeRange}. A null id stands for the empty table. */
public record ChangeStep(int ordinal, @Nullable Long fromId, @Nullable Long toId)
    implements Serializable {
  private static final long LEAST_ROWS_PER_SHARE = 1 << 16;

  /** How many parallel shares the step is worth, estimated from the snapshots' summaries. */
  public int shares(History history, int most) {
    StoredSnapshot from = fromId == null ? null : history.snapshot(fromId);
    StoredSnapshot to = toId == null ? null : history.snapshot(toId);
    long rows =
        from != null && to != null && to.isChildOf(from)
            ? sum(
                to,
                "added-records",
                "deleted-records",
                "added-position-deletes",
                "added-equality-deletes")
            : sum(from, "total-records") + sum(to, "total-records");
    return (int) Math.max(1, Math.min(Math.min(most, KeyHash.SLICES), rows / LEAST_ROWS_PER_SHARE));
  }

  private static long sum(@Nullable StoredSnapshot snapshot, String... keys) {
    return snapshot == null
        ? 0
        : Arrays.stream(keys)
            .map(snapshot::summary)
            .filter(count -> count != null && count.matches("\\d{1,17}"))
            .mapToLong(Long::parseLong)
            .sum();
  }
}
