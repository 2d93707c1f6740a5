package dev.thaw.internal.metastore.rest;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.thaw.internal.base.json.Json;
import dev.thaw.internal.base.path.Locations;
import dev.thaw.internal.base.path.UniqueIds;
import dev.thaw.internal.snapshot.metadata.TableMetadata;

/**
 * A snapshot that a commit adds and at once removes, so that it takes the next sequence number. No
 * requirement covers that number, but a server rejects a snapshot whose number is taken.
 */
final class SequenceGuard {
  private SequenceGuard() {}

  static ObjectNode snapshot(TableMetadata base, long sequenceNumber) {
    long id = UniqueIds.next().getLeastSignificantBits() & Long.MAX_VALUE;
    ObjectNode snapshot =
        Json.object()
            .put("snapshot-id", id)
            // A server checks the sequence number only if there is a parent.
            .put(
                "parent-snapshot-id",
                base.history().snapshots().keySet().stream().findAny().orElse(0L))
            .put("sequence-number", sequenceNumber)
            .put("timestamp-ms", base.nextTimestamp(System.currentTimeMillis()))
            .put(
                "manifest-list",
                Locations.child(base.location(), "metadata/unused-" + id + ".avro"));
    snapshot.putObject("summary").put("operation", "append");
    return withoutNewRows(snapshot, base);
  }

  /** A server refuses a new snapshot whose row ids start before the table's next one. */
  static ObjectNode withoutNewRows(ObjectNode snapshot, TableMetadata base) {
    return base.formatVersion() < 3
        ? snapshot
        : snapshot.put("first-row-id", base.nextRowId()).put("added-rows", 0);
  }
}
