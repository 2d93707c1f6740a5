package dev.thaw.internal.snapshot.metadata;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import dev.thaw.error.InvalidInputException;
import dev.thaw.internal.base.json.Json;
import dev.thaw.internal.base.option.TableProperty;
import dev.thaw.internal.base.path.FileNames;
import dev.thaw.internal.base.path.Locations;
import dev.thaw.internal.base.path.OwnedIds;
import dev.thaw.schema.Field;
import dev.thaw.schema.Types;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The side files in which a table remembers deleted keys with their sequence values, so that a late
 * change cannot revive one. Each of Thaw's snapshots lists them in its summary, so they follow
 * rollbacks and branches. A property has each branch's last list, for when other engines have
 * committed on top and the snapshots with the list have expired.
 *
 * @param files oldest first
 */
public record DeletedKeyFiles(List<File> files) {
  public static final String SUMMARY_KEY = "thaw.deleted-keys";
  public static final DeletedKeyFiles NONE = new DeletedKeyFiles(List.of());

  /** Ends the name of such a file, before its extension. */
  public static final String SUFFIX = "-deleted-keys";

  /** Their last column. Its id is below those that Iceberg reserves. */
  public static final Field TIME = Field.required("_thaw_time", Types.LONG).withId(2147483002);

  private static final String PROPERTY_PREFIX = SUMMARY_KEY + ".";

  /** {@code millis} is the time of its newest delete. */
  public record File(String location, long rows, long bytes, long millis) {}

  /** The list as of a snapshot of a branch, without the files that are past their retention. */
  public static DeletedKeyFiles at(
      TableMetadata metadata, String branch, @Nullable StoredSnapshot snapshot, long nowMillis) {
    String text = textAt(metadata, branch, snapshot);
    long oldest = nowMillis - metadata.properties().get(TableProperty.DELETED_KEYS_RETENTION);
    return new DeletedKeyFiles(
        parse(text).files.stream().filter(file -> file.millis() >= oldest).toList());
  }

  private static @Nullable String textAt(
      TableMetadata metadata, String branch, @Nullable StoredSnapshot snapshot) {
    StoredSnapshot ancestor = snapshot;
    // The bound ends a cycle in damaged metadata.
    for (int left = metadata.history().snapshots().size(); ancestor != null && left > 0; left--) {
      if (ancestor.isByThaw() || ancestor.parentId() == null) {
        return ancestor.summary(SUMMARY_KEY);
      }
      ancestor = metadata.history().parentOf(ancestor);
    }
    String own = metadata.properties().get(PROPERTY_PREFIX + branch);
    String ofMain = metadata.properties().get(PROPERTY_PREFIX + History.MAIN);
    return snapshot == null ? null : own != null ? own : ofMain;
  }

  /** For a new Parquet file. */
  public static String newLocation(TableMetadata table) {
    UUID id = OwnedIds.next(requireNonNull(table.uuid()));
    return Locations.child(table.metadataFolder(), FileNames.of(id, 0, SUFFIX + ".parquet"));
  }

  /** The locations that a snapshot lists. */
  public static Stream<String> locationsIn(StoredSnapshot snapshot) {
    return parse(snapshot.summary(SUMMARY_KEY)).files.stream().map(File::location);
  }

  /** The locations that any snapshot or property lists. */
  public static Stream<String> locationsIn(TableMetadata table) {
    Stream<String> inProperties =
        table.properties().values().entrySet().stream()
            .filter(property -> property.getKey().startsWith(PROPERTY_PREFIX))
            .map(Map.Entry::getValue);
    Stream<String> inSummaries =
        table.history().snapshots().values().stream()
            .flatMap(snapshot -> Stream.ofNullable(snapshot.summary(SUMMARY_KEY)));
    return Stream.concat(inProperties, inSummaries)
        .distinct()
        .flatMap(text -> parse(text).files.stream())
        .map(File::location)
        .distinct();
  }

  /** The table with each branch's list in its properties. Call it whenever a branch has moved. */
  public static TableMetadata copyToProperties(TableMetadata table) {
    History history = table.history();
    Map<String, String> properties = new LinkedHashMap<>(table.properties().values());
    properties.keySet().removeIf(key -> key.startsWith(PROPERTY_PREFIX));
    // A branch without a property has main's list, so an empty one must then be spelled out.
    String empty = textAt(table, History.MAIN, history.current()) == null ? null : "[]";
    for (String name : history.refs().keySet()) {
      if (history.isBranch(name)) {
        String text = textAt(table, name, history.head(name));
        properties.compute(PROPERTY_PREFIX + name, (key, none) -> text != null ? text : empty);
      }
    }
    return properties.equals(table.properties().values())
        ? table
        : table.withProperties(properties);
  }

  /** The time of the newest delete, or 0 if there is none. */
  public long newestMillis() {
    return files.stream().mapToLong(File::millis).max().orElse(0);
  }

  /** This list with further files. */
  public DeletedKeyFiles plus(List<File> more) {
    return new DeletedKeyFiles(
        Stream.concat(files.stream(), more.stream())
            .distinct()
            .sorted(Comparator.comparingLong(File::millis))
            .toList());
  }

  /** The value for the summary, which is empty if there are no files. */
  public String text() {
    ArrayNode json = Json.MAPPER.createArrayNode();
    files.forEach(
        file -> json.addArray().add(file.location).add(file.rows).add(file.bytes).add(file.millis));
    return files.isEmpty() ? "" : json.toString();
  }

  private static DeletedKeyFiles parse(@Nullable String text) {
    try {
      return text == null
          ? NONE
          : new DeletedKeyFiles(
              Json.parse(text).valueStream().map(DeletedKeyFiles::fileOf).toList());
    } catch (IllegalArgumentException e) {
      throw new InvalidInputException(
          "A list of '%s' cannot be read: %s. Restore its value, or remove the property."
              .formatted(SUMMARY_KEY, e.getMessage()),
          e);
    }
  }

  private static File fileOf(JsonNode json) {
    if (json.size() < 4 || !json.path(0).isTextual()) {
      throw new IllegalArgumentException(json + " describes no file");
    }
    return new File(
        json.path(0).asText(), json.path(1).asLong(), json.path(2).asLong(), json.path(3).asLong());
  }
}
