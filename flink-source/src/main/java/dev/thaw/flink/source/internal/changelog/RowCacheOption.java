package dev.thaw.flink.source.internal.changelog;

import dev.thaw.internal.operation.stream.LaneReader;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.ConfigOptions;
import org.apache.flink.configuration.MemorySize;

/** The option that bounds a lane's local copy of its rows. */
public final class RowCacheOption {
  public static final ConfigOption<MemorySize> SIZE =
      ConfigOptions.key("row-cache-size")
          .memoryType()
          .defaultValue(new MemorySize(LaneReader.ROW_CACHE_BYTES))
          .withDescription(
              "Disk in `spill-directory` that each lane may take for a copy of its rows, which"
                  + " makes small upserts of a large table quick to follow; 0 for none.");

  private RowCacheOption() {}
}
