package dev.thaw.flink.common.internal;

import dev.thaw.error.InvalidInputException;
import dev.thaw.internal.base.option.Option;
import dev.thaw.internal.base.option.OptionReader;
import java.io.Serializable;
import java.time.Duration;
import java.util.Collection;
import java.util.Map;
import java.util.TreeSet;
import org.apache.flink.configuration.MemorySize;
import org.apache.flink.util.TimeUtils;

/** The options of a read or write as the user gave them, and the option types that need Flink. */
public record OptionValues(Map<String, String> values) implements OptionReader, Serializable {
  public OptionValues {
    values = Map.copyOf(values);
  }

  /** Refuses a key that is none of these, and suggests the nearest. */
  public static void checkKey(String key, Collection<String> known) {
    if (!known.contains(key)) {
      throw new InvalidInputException(
          "'%s' is not an option. Did you mean '%s'? The options are: %s."
              .formatted(
                  key, Spelling.nearest(key, known), String.join(", ", new TreeSet<>(known))));
    }
  }

  public static Option<Duration> duration(String key) {
    return Option.of(key, "a duration such as '30 s' or '7 d'", TimeUtils::parseDuration);
  }

  public static Option<Long> bytes(String key) {
    return Option.of(key, "a size such as '64 mb'", MemorySize::parseBytes);
  }

  public static Option<Integer> parallelism(String key) {
    return Option.integer(key, 0).where(count -> count > 0, "a whole number above zero");
  }
}
