package dev.thaw.internal.operation.cleanup;

import dev.thaw.internal.snapshot.metadata.History;
import dev.thaw.internal.snapshot.metadata.StoredRef;
import dev.thaw.internal.snapshot.metadata.TableMetadata;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;

/**
 * Expires exactly these snapshots, with their tags and these branches. The head of any other branch
 * stays.
 */
public record ForcedExpiry(Set<Long> snapshotIds, Set<String> branches) implements Expirer.Rule {
  @Override
  public RetainedHistory applyTo(TableMetadata base, long nowMillis) {
    History history = base.history();
    Map<String, StoredRef> refs = new LinkedHashMap<>(history.refs());
    refs.entrySet()
        .removeIf(
            ref ->
                snapshotIds.contains(ref.getValue().snapshotId())
                    && (!ref.getValue().isBranch() || branches.contains(ref.getKey())));
    RetainedHistory retained = new RetainedHistory(history, refs);
    history.snapshots().keySet().stream()
        .filter(id -> !snapshotIds.contains(id))
        .forEach(retained::keep);
    return retained;
  }
}
