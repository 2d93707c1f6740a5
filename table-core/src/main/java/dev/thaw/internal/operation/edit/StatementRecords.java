package dev.thaw.internal.operation.edit;

import com.fasterxml.jackson.databind.JsonNode;
import dev.thaw.error.InvalidInputException;
import dev.thaw.internal.base.json.Json;
import dev.thaw.internal.base.option.Option;
import dev.thaw.internal.snapshot.metadata.TableMetadata;
import java.time.Duration;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * Records which statements have committed, as one table property each, so that a task which runs
 * again can tell. A record is committed together with its snapshot, and survives expiry, compaction
 * and rollback.
 */
final class StatementRecords {
  static final String PREFIX = "thaw.statement.";
  static final Option<Long> EVICTED_THROUGH =
      Option.number("thaw.statement-records-evicted-through", 0).byDefault(0L);

  /** This many records stay whatever their age. */
  static final int MIN_RECORDS = 100;

  static final int MAX_RECORDS = 1000;
  static final Duration KEEP = Duration.ofDays(1);

  private record Entry(String key, long sequence, long millis) {
    static Entry parse(String key, String text) {
      try {
        JsonNode json = Json.parse(text);
        return new Entry(key, Json.longValue(json, "sequence"), Json.longValue(json, "time-ms"));
      } catch (IllegalArgumentException e) {
        throw new InvalidInputException(
            String.format(
                "Property '%s', which records a statement's commit, cannot be read: %s. Remove it.",
                key, e.getMessage()),
            e);
      }
    }

    String text() {
      return Json.object().put("sequence", sequence).put("time-ms", millis).toString();
    }
  }

  private StatementRecords() {}

  /**
   * Whether a statement with no record and no snapshot may have committed all the same. That is
   * possible if some commit since it was planned has both expired and had its record evicted.
   */
  static boolean mayBeForgotten(TableMetadata metadata, Statement statement) {
    long after = statement.plannedAtSequence();
    long through = metadata.properties().get(EVICTED_THROUGH);
    long retained =
        metadata.history().snapshots().values().stream()
            .filter(
                snapshot ->
                    snapshot.sequenceNumber() > after && snapshot.sequenceNumber() <= through)
            .count();
    return retained < through - after;
  }

  /** Records the statement as the one that made the newest snapshot, and evicts old records. */
  static TableMetadata add(TableMetadata committed, Statement statement, long nowMillis) {
    Map<String, String> properties = new LinkedHashMap<>(committed.properties().values());
    Entry added = new Entry(PREFIX + statement.id(), committed.lastSequenceNumber(), nowMillis);
    properties.put(added.key(), added.text());

    List<Entry> oldestFirst =
        properties.entrySet().stream()
            .filter(property -> property.getKey().startsWith(PREFIX))
            .map(property -> Entry.parse(property.getKey(), property.getValue()))
            .sorted(Comparator.comparingLong(Entry::sequence))
            .toList();
    int left = oldestFirst.size();
    for (Entry entry : oldestFirst) {
      boolean isOld = nowMillis - entry.millis() > KEEP.toMillis();
      if (left <= (isOld ? MIN_RECORDS : MAX_RECORDS)) {
        break;
      }
      properties.remove(entry.key());
      properties.put(EVICTED_THROUGH.key(), Long.toString(entry.sequence()));
      left--;
    }
    return committed.withProperties(properties);
  }
}
