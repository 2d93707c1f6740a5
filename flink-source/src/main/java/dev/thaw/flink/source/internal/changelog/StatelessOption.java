package dev.thaw.flink.source.internal.changelog;

import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.ConfigOptions;

/** The option that lets a job's own functions read a stream that starts in mid-history. */
public final class StatelessOption {
  public static final ConfigOption<Boolean> ASSUME =
      ConfigOptions.key("assume-stateless")
          .booleanType()
          .defaultValue(false)
          .withDescription(
              "Declares that the job's own functions and operators need no rows from before the"
                  + " stream's start, although they can keep state. It does not apply to SQL's"
                  + " operators.");

  private StatelessOption() {}
}
