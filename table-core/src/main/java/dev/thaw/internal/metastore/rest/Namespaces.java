package dev.thaw.internal.metastore.rest;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.thaw.internal.base.option.CatalogOptions;
import dev.thaw.internal.metastore.Metastore;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Maps database names to namespaces. A dot in a name separates levels, unless that namespace does
 * not exist and the server has one with the dot inside a level.
 */
final class Namespaces {
  private final CatalogOptions options;
  private final RestClient client;
  private final Map<String, List<String>> known = new ConcurrentHashMap<>();

  Namespaces(CatalogOptions options, RestClient client) {
    this.options = options;
    this.client = client;
  }

  List<String> databases() {
    List<String> base = levelsOf("");
    Map<String, String> query =
        base.isEmpty()
            ? Map.of()
            : Map.of("parent", String.join(client.config().separator(), base));
    return client.list("namespaces", query, "namespaces").stream()
        .map(levels -> levels.path(base.size()).asText())
        .filter(name -> !name.isEmpty())
        .distinct()
        .toList();
  }

  List<String> levelsOf(String database) {
    List<String> parts = Metastore.levels(options, database);
    if (parts.size() < 2) {
      return parts;
    }
    List<String> levels = known.get(database);
    if (levels == null) {
      levels = mayExist(parts) ? parts : search(List.of(), parts);
    }
    if (levels == null) {
      // A new namespace goes under its parent, whatever levels that has.
      List<String> parentParts = parts.subList(0, parts.size() - 1);
      return append(
          Objects.requireNonNullElse(search(List.of(), parentParts), parentParts),
          parts.get(parts.size() - 1));
    }
    known.put(database, levels);
    return levels;
  }

  void forget(String database) {
    known.remove(database);
  }

  /** The namespace under {@code parent} whose further levels are made of these parts. */
  private @Nullable List<String> search(List<String> parent, List<String> parts) {
    for (int count = 1; count <= parts.size(); count++) {
      List<String> levels = append(parent, String.join(".", parts.subList(0, count)));
      if (!levels.contains("") && ask(levels).succeeded()) {
        List<String> found =
            count == parts.size() ? levels : search(levels, parts.subList(count, parts.size()));
        if (found != null) {
          return found;
        }
      }
    }
    return null;
  }

  /** Any other failure is left for the caller's own request to report. */
  private boolean mayExist(List<String> levels) {
    return !ask(levels).isAbsent();
  }

  private Reply ask(List<String> levels) {
    return client.ask("GET", pathOf(levels), Map.of());
  }

  private static List<String> append(List<String> levels, String last) {
    return Stream.concat(levels.stream(), Stream.of(last)).toList();
  }

  String pathOf(List<String> levels) {
    // The separator is always percent-encoded, even a dot, to distinguish it from a dot in a level.
    String separator =
        HexFormat.of()
            .withPrefix("%")
            .withUpperCase()
            .formatHex(client.config().separator().getBytes(UTF_8));
    return "namespaces/" + levels.stream().map(Http::encode).collect(Collectors.joining(separator));
  }
}
