package dev.thaw.flink.sink.internal.setup;

import dev.thaw.flink.common.internal.OptionValues;
import dev.thaw.internal.snapshot.metadata.TableProperties;
import dev.thaw.internal.write.files.WritePlan;
import dev.thaw.schema.Schema;
import java.util.Map;
import org.apache.flink.annotation.Internal;

/** The sink's checks, before there is a table. */
@Internal
public final class WriteChecks {
  private WriteChecks() {}

  /** Refuses options that a write to a table with this schema and these properties would refuse. */
  public static void check(
      Map<String, String> options, Schema schema, Map<String, String> properties) {
    WriteSettings settings = new WriteSettings(new OptionValues(options));
    settings.checkUpserts(schema);
    TableProperties stored = new TableProperties(properties);
    WritePlan.checkProperties(stored.overriddenBy(settings.overrides(stored)));
  }
}
