package dev.thaw.internal.snapshot.consumer;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.thaw.internal.base.json.Json;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * What a later job needs to find out how far a consumer's sinks have committed, which may be past
 * its stored lanes. A sink with transactions commits a checkpoint only after it has completed, and
 * the source is not told.
 *
 * @param job identifies the job, through all its restarts
 * @param sinceMillis when the job claimed the consumer
 * @param otherCommitter names a sink with transactions that is not Thaw's, if there is one
 * @param checkpointId the checkpoint of the entry's lanes: 0 for the job's start, or {@link
 *     #RESTORED}
 * @param later the lanes of the checkpoints that have completed since
 */
public record Unconfirmed(
    String job,
    long sinceMillis,
    @Nullable String otherCommitter,
    long checkpointId,
    NavigableMap<Long, List<Lane>> later) {
  /** The job was restored, and the entry's lanes are still those of an earlier run. */
  public static final long RESTORED = -1;

  void writeTo(ObjectNode json) {
    json.put("job", job)
        .put("since-ms", sinceMillis)
        .put("other-committer", otherCommitter)
        .put("checkpoint-id", checkpointId);

    ObjectNode byId = json.putObject("later");
    later.forEach((id, lanes) -> byId.set(id.toString(), LaneJson.write(lanes)));
  }

  static Unconfirmed read(JsonNode json) {
    NavigableMap<Long, List<Lane>> later = new TreeMap<>();
    json.path("later")
        .forEachEntry((id, lanes) -> later.put(Long.valueOf(id), LaneJson.readLanes(lanes)));
    return new Unconfirmed(
        Json.text(json, "job"),
        Json.longValue(json, "since-ms"),
        Json.optionalText(json, "other-committer"),
        Json.longValue(json, "checkpoint-id"),
        later);
  }
}
