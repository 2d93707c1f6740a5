package dev.thaw.flink.sql.internal.option;

import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The options that say where a table is. */
public final class ConnectorOptions {
  public static final String CONNECTOR = "connector";
  public static final String DATABASE = "catalog-database";
  public static final String TABLE = "catalog-table";
  public static final String LOCATION = "location";
  public static final String MOVED = "moved";

  /** What opens a catalog. */
  public static final Set<String> OF_CATALOG = Set.of("catalog-type", "warehouse");

  /** Taken so that a statement written for Iceberg runs. Thaw caches no table metadata. */
  public static final Set<String> WITHOUT_EFFECT =
      Set.of(
          "property-version",
          "cache-enabled",
          "cache.case-sensitive",
          "cache.expiration-interval-ms",
          "clients");

  static final Set<String> ALL =
      Stream.of(
              Set.of(CONNECTOR, DATABASE, TABLE, LOCATION, MOVED, "catalog-name"),
              OF_CATALOG,
              WITHOUT_EFFECT)
          .flatMap(Set::stream)
          .collect(Collectors.toUnmodifiableSet());

  private ConnectorOptions() {}
}
