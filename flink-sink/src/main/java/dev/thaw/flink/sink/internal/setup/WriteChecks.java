package dev.thaw.flink.sink.internal.setup;

import dev.thaw.flink.common.internal.OptionValues;
import dev.thaw.internal.snapshot.metadata.TableProperties;
import dev.thaw.internal.write.files.WritePlan;
import dev.thaw.schema.Schema;
import java.util.Map;
import org.apache.flink.annotation.Internal;

/** Checks write options for a table that has not been created yet. */
@Internal
public final class WriteChecks {
  private WriteChecks() {}

  public static void check(
      Map<String, String> options, Schema schema, Map<String, String> properties) {
    WriteSettings settings = new WriteSettings(new OptionValues(options));
    settings.checkUpserts(schema);
    TableProperties stored = new TableProperties(properties);
    WritePlan.checkProperties(stored.overriddenBy(settings.overrides(stored)));
  }
}
