package dev.thaw.internal.operation.ingest;

import static java.util.stream.Collectors.joining;

import dev.thaw.internal.snapshot.commit.CommitLoop;
import dev.thaw.internal.snapshot.metadata.TableMetadata;
import dev.thaw.internal.snapshot.store.TableHandle;
import java.util.ArrayList;
import java.util.List;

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
          return base.withProperty(
              PROPERTY, prefixes.stream().limit(MAX_RUNS).collect(joining(",")));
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
