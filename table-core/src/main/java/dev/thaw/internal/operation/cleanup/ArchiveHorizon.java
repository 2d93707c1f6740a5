package dev.thaw.internal.operation.cleanup;

import dev.thaw.internal.base.option.TableProperty;
import dev.thaw.internal.snapshot.archive.ArchiveRoot;
import dev.thaw.internal.snapshot.metadata.HourlyTags;
import dev.thaw.internal.snapshot.metadata.TableMetadata;
import dev.thaw.internal.snapshot.metadata.TableProperties;

/** How far back a table's properties ask its archive to reach. */
final class ArchiveHorizon {
  private ArchiveHorizon() {}

  /** The earliest time to archive. Without hourly tags it is now, since the archive needs them. */
  static long of(TableMetadata table, long nowMillis) {
    TableProperties properties = table.properties();
    long age =
        Math.min(
            properties.get(TableProperty.MAX_SNAPSHOT_AGE),
            properties.get(TableProperty.ARCHIVE_AGE));
    return properties.get(TableProperty.HOURLY_TAGS) ? nowMillis - age : nowMillis;
  }

  /**
   * The full hour from which the archive and its hourly tags must stay, since its times need the
   * tag before them. It is the largest long if nothing of the archive is needed.
   */
  static long firstHourNeeded(TableMetadata table, long nowMillis) {
    ArchiveRoot root = ArchiveRoot.in(table);
    long horizon = of(table, nowMillis);
    return root == null || horizon == nowMillis || root.untilMillis() <= horizon
        ? Long.MAX_VALUE
        : HourlyTags.floor(horizon);
  }
}
