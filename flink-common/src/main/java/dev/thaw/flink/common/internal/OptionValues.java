package dev.thaw.flink.common.internal;

import static java.util.Objects.requireNonNull;

import dev.thaw.error.InvalidInputException;
import java.io.Serializable;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.TreeSet;
import java.util.function.Predicate;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.Configuration;
import org.jspecify.annotations.Nullable;

/** Options as a user gave them. A value that cannot be read is an error that names its option. */
public record OptionValues(Map<String, String> values) implements Serializable {
  public OptionValues {
    values = Map.copyOf(values);
  }

  /** Refuses a key that is none of these, and suggests the nearest. */
  public static void checkKnown(String key, Collection<ConfigOption<?>> known) {
    checkKey(key, known.stream().map(ConfigOption::key).toList());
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

  public boolean has(ConfigOption<?> option) {
    return values.containsKey(option.key());
  }

  /** The given value, or else the default. */
  public <T> @Nullable T find(ConfigOption<T> option) {
    try {
      return Configuration.fromMap(values).get(option);
    } catch (IllegalArgumentException e) {
      String reason = e.getCause() == null ? e.getMessage() : e.getCause().getMessage();
      throw new InvalidInputException(
          "Option '" + option.key() + "' cannot be '" + values.get(option.key()) + "'. " + reason,
          e);
    }
  }

  /** For an option that has a default. */
  public <T> T get(ConfigOption<T> option) {
    return requireNonNull(find(option), option.key());
  }

  /** Refuses a value that is given and fails the test. */
  public <T> void require(ConfigOption<T> option, Predicate<T> valid, String expected) {
    T value = find(option);
    if (value != null && !valid.test(value)) {
      throw new InvalidInputException(
          "Option '"
              + option.key()
              + "' cannot be '"
              + values.get(option.key())
              + "'. It must be "
              + expected
              + ".");
    }
  }

  /** Refuses more than one of these. */
  public void requireAtMostOne(List<ConfigOption<?>> options) {
    List<String> given = options.stream().filter(this::has).map(ConfigOption::key).toList();
    if (given.size() > 1) {
      throw new InvalidInputException(
          "The options " + given + " exclude each other. Give one of them.");
    }
  }
}
