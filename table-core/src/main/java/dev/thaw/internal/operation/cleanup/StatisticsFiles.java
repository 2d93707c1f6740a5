package dev.thaw.internal.operation.cleanup;

import com.fasterxml.jackson.databind.JsonNode;
import dev.thaw.internal.snapshot.metadata.Layout;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** The statistics files that other engines attach to snapshots. */
final class StatisticsFiles {
  private static final List<String> FIELDS = List.of("statistics", "partition-statistics");

  private StatisticsFiles() {}

  static List<String> in(Layout layout) {
    return entries(layout).map(entry -> entry.path("statistics-path").asText()).toList();
  }

  /** The layout without the entries of these snapshots. */
  static Layout without(Layout layout, Set<Long> snapshotIds) {
    Predicate<JsonNode> goes = entry -> snapshotIds.contains(entry.path("snapshot-id").asLong());
    if (entries(layout).noneMatch(goes)) {
      return layout;
    }
    return layout.edited(
        json ->
            FIELDS.stream()
                .filter(json::has)
                .forEach(field -> json.withArray(field).removeIf(goes)));
  }

  private static Stream<JsonNode> entries(Layout layout) {
    return FIELDS.stream().flatMap(field -> layout.json().path(field).valueStream());
  }
}
