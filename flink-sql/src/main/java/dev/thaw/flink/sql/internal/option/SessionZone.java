package dev.thaw.flink.sql.internal.option;

import java.time.ZoneId;
import org.apache.flink.configuration.ReadableConfig;
import org.apache.flink.table.api.config.TableConfigOptions;

/** The zone in which a session means a time without an offset. */
public final class SessionZone {
  private SessionZone() {}

  public static ZoneId of(ReadableConfig config) {
    String zone = config.get(TableConfigOptions.LOCAL_TIME_ZONE);
    return zone.equals(TableConfigOptions.LOCAL_TIME_ZONE.defaultValue())
        ? ZoneId.systemDefault()
        : ZoneId.of(zone);
  }
}
