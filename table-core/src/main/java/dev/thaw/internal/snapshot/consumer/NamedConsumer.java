package dev.thaw.internal.snapshot.consumer;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.thaw.error.InvalidInputException;
import dev.thaw.error.ThawException;
import dev.thaw.internal.base.json.Json;
import dev.thaw.internal.snapshot.metadata.StoredRef;
import dev.thaw.internal.snapshot.metadata.TableMetadata;
import java.io.Serializable;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a read with a {@code consumer-id} stores in its table: a property with its position and
 * heartbeat, and a tag on each snapshot that it needs. Every engine's expiry keeps tagged
 * snapshots.
 */
public record NamedConsumer(String id) implements Serializable {
  public static final String PROPERTY_PREFIX = "thaw.consumer.";
  private static final String TAG_PREFIX = "thaw-consumer-";
  private static final Pattern TAG = Pattern.compile(TAG_PREFIX + "([\\w.-]{1,100})-\\d+");

  /**
   * The value of the consumer's property.
   *
   * @param owner the run that holds the consumer now
   * @param lanes as of the last checkpoint whose rows the sinks have; none once it has expired
   * @param waypoints by count of steps, every position that lanes may have been sent to since
   * @param rowsHeldBy names what may have kept rows from before the lanes in Flink's state
   * @param sinkTables the UUIDs of the tables of Thaw's sinks, by the prefix of each sink's run ids
   * @param unconfirmed null if no sink with transactions can be beyond the lanes
   */
  public record Entry(
      String owner,
      long heartbeatMillis,
      long expireAfterMillis,
      List<Lane> lanes,
      NavigableMap<Long, Position> waypoints,
      @Nullable String rowsHeldBy,
      Map<String, String> sinkTables,
      @Nullable Unconfirmed unconfirmed) {
    public Entry(String owner, long heartbeatMillis, long expireAfterMillis, List<Lane> lanes) {
      this(
          owner,
          heartbeatMillis,
          expireAfterMillis,
          lanes,
          Collections.emptyNavigableMap(),
          null,
          Map.of(),
          null);
    }

    /** Whether a job may resume from these lanes. */
    public boolean names(List<Lane> resumed) {
      return lanes.equals(resumed)
          || (unconfirmed != null && unconfirmed.later().containsValue(resumed));
    }

    public boolean hasExpired() {
      return lanes.isEmpty();
    }
  }

  public NamedConsumer {
    checkId(id);
  }

  public static void checkId(String id) {
    if (!id.matches("[\\w.-]{1,100}")) {
      throw new InvalidInputException(
          "'consumer-id' is '"
              + id
              + "'. It becomes part of tag names, so use 1 to 100 letters, digits, dots, dashes and"
              + " underscores.");
    }
  }

  /** The consumer whose tags have names like this, or null. */
  public static @Nullable NamedConsumer ofTag(String name) {
    Matcher tag = TAG.matcher(name);
    return tag.matches() ? new NamedConsumer(tag.group(1)) : null;
  }

  public String property() {
    return PROPERTY_PREFIX + id;
  }

  public @Nullable Entry entryIn(TableMetadata metadata) {
    String text = metadata.properties().get(property());
    if (text == null) {
      return null;
    }
    try {
      JsonNode json = Json.parse(text);
      return new Entry(
          Json.text(json, "owner"),
          Json.longValue(json, "heartbeat-ms"),
          Json.longValue(json, "expire-after-ms"),
          json.has("lanes") ? LaneJson.readLanes(json) : List.of(),
          LaneJson.readWaypoints(json),
          Json.optionalText(json, "rows-held-by"),
          Json.textMap(json, "sinks"),
          json.has("unconfirmed") ? Unconfirmed.read(json.get("unconfirmed")) : null);
    } catch (IllegalArgumentException e) {
      throw new InvalidInputException(
          "Property '%s' cannot be read: %s. Remove it to start this consumer from scratch."
              .formatted(property(), e.getMessage()),
          e);
    }
  }

  /** {@code owner} must be a unique id. It is searched for, which is quicker than parsing. */
  public boolean hasOtherOwner(TableMetadata metadata, String owner) {
    String text = metadata.properties().get(property());
    return text != null && !text.contains(owner);
  }

  public Set<Long> pinsIn(TableMetadata metadata) {
    return metadata.history().refs().entrySet().stream()
        .filter(ref -> ref.getKey().equals(tagOf(ref.getValue().snapshotId())))
        .map(ref -> ref.getValue().snapshotId())
        .collect(Collectors.toSet());
  }

  /** Stores the entry, and tags exactly those of these snapshots that still exist. */
  public TableMetadata update(TableMetadata base, Entry entry, Set<Long> pins) {

    ObjectNode json = entry.hasExpired() ? Json.object() : LaneJson.write(entry.lanes());
    if (!entry.waypoints().isEmpty()) {
      LaneJson.writeWaypoints(entry.waypoints(), json);
    }
    if (entry.rowsHeldBy() != null) {
      json.put("rows-held-by", entry.rowsHeldBy());
    }
    entry
        .sinkTables()
        .forEach((prefix, uuid) -> json.withObjectProperty("sinks").put(prefix, uuid));
    if (entry.unconfirmed() != null) {
      entry.unconfirmed().writeTo(json.putObject("unconfirmed"));
    }
    json.put("owner", entry.owner())
        .put("heartbeat-ms", entry.heartbeatMillis())
        .put("expire-after-ms", entry.expireAfterMillis());
    return tagOnly(base, pins).withProperty(property(), json.toString());
  }

  private TableMetadata tagOnly(TableMetadata base, Set<Long> pins) {
    Map<String, StoredRef> refs = new LinkedHashMap<>(base.history().refs());
    pinsIn(base).stream()
        .filter(pinned -> !pins.contains(pinned))
        .forEach(released -> refs.remove(tagOf(released)));
    pins.stream()
        .filter(pin -> base.history().find(pin) != null)
        .forEach(pin -> refs.putIfAbsent(tagOf(pin), StoredRef.tag(pin, Long.MAX_VALUE)));
    return base.withRefs(refs);
  }

  /**
   * Removes the tags of consumers whose heartbeat is overdue, or whose property was removed. An
   * overdue consumer keeps an entry without lanes, so that a later start under its name fails
   * instead of skipping changes.
   */
  public static TableMetadata expireAbandoned(TableMetadata base, long nowMillis) {
    TableMetadata result = base;
    for (NamedConsumer consumer : withPinsIn(base)) {
      Entry entry;
      try {
        entry = consumer.entryIn(base);
      } catch (ThawException e) {
        // The consumer's own job reports this. It must not stop other writers.
        continue;
      }
      if (entry == null) {
        result = consumer.tagOnly(result, Set.of());
      } else if (nowMillis - entry.heartbeatMillis() > entry.expireAfterMillis()) {
        Entry expired =
            new Entry(entry.owner(), entry.heartbeatMillis(), entry.expireAfterMillis(), List.of());
        result = consumer.update(result, expired, Set.of());
      }
    }
    return result;
  }

  private static List<NamedConsumer> withPinsIn(TableMetadata metadata) {
    return metadata.history().refs().keySet().stream()
        .flatMap(name -> Stream.ofNullable(ofTag(name)))
        .distinct()
        .toList();
  }

  private String tagOf(long snapshotId) {
    return TAG_PREFIX + id + "-" + Long.toUnsignedString(snapshotId);
  }
}
