package dev.thaw.internal.operation.ingest;

import dev.thaw.internal.snapshot.commit.CommitLoop;
import dev.thaw.internal.snapshot.metadata.TableMetadata;
import dev.thaw.internal.snapshot.store.TableHandle;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * The latest runs of sinks that may commit no more, because another job has taken over their {@code
 * consumer-id}.
 */
public final class ReplacedRuns {
  private static final String PROPERTY = "thaw.replaced-runs";
  private static final int MAX_RUNS = 32;

  private ReplacedRuns() {}

  /** Bars every run whose id has this prefix. */
  public static void add(TableHandle table, String runPrefix) {
    CommitLoop.commit(
        table,
        base -> {
          if (contains(base, runPrefix)) {
            return base;
          }
          List<String> prefixes = new ArrayList<>(prefixesIn(base));
          prefixes.add(0, runPrefix);
          Map<String, String> properties = new LinkedHashMap<>(base.properties().values());
          properties.put(PROPERTY, String.join(",", prefixes.stream().limit(MAX_RUNS).toList()));
          return base.withProperties(properties);
        });
  }

  static boolean contains(TableMetadata metadata, String run) {
    return prefixesIn(metadata).stream().anyMatch(run::startsWith);
  }

  private static List<String> prefixesIn(TableMetadata metadata) {
    String prefixes = metadata.properties().get(PROPERTY);
    return prefixes == null ? List.of() : List.of(prefixes.split(","));
  }
}
