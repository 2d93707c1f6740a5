package dev.thaw.internal.base.option;

import dev.thaw.error.InvalidInputException;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Reads declared options from text values. An invalid value is an error that names its key. */
public interface OptionReader {
  /** The values as they were given. */
  Map<String, String> values();

  static OptionReader of(Map<String, String> values) {
    return () -> values;
  }

  /** The text to parse for a key; null if the key is not given. */
  default @Nullable String get(String key) {
    return values().get(key);
  }

  /** The value of an option that has a default or that must be given. */
  default <T> T get(Option<T> option) {
    T value = find(option);
    if (value == null) {
      throw invalid(option, option.expected());
    }
    return value;
  }

  /** The given value, or else a default that depends on the caller. */
  default <T> T get(Option<T> option, T fallback) {
    return has(option) ? get(option) : fallback;
  }

  /** The given value, or else the default, or else null. */
  default <T> @Nullable T find(Option<T> option) {
    String text = get(keyOf(option));
    if (text == null) {
      return option.defaultValue();
    }
    T value;
    try {
      value = option.parser().apply(text);
    } catch (IllegalArgumentException e) {
      // Not kept as the cause, since it may quote a secret.
      value = null;
    }
    if (value == null) {
      throw invalid(option, option.expected());
    }
    return value;
  }

  default boolean has(Option<?> option) {
    return values().containsKey(keyOf(option));
  }

  /** Reads these options, so that an invalid value is refused early. */
  default void check(List<? extends Option<?>> options) {
    options.forEach(this::find);
  }

  /** Refuses more than one of these options, or of one option's names. */
  default void requireAtMostOne(List<? extends Option<?>> options) {
    List<String> given = Option.namesOf(options).stream().filter(values()::containsKey).toList();
    if (given.size() > 1) {
      throw new InvalidInputException(
          "The options " + given + " exclude each other. Give one of them.");
    }
  }

  /** The error for a value that is missing or invalid; {@code expected} completes "Set it to …". */
  default InvalidInputException invalid(Option<?> option, String expected) {
    String key = keyOf(option);
    return new InvalidInputException(
        "%s '%s' is %s. Set it to %s."
            .formatted(noun(), key, has(option) ? "'" + shown(key) + "'" : "not given", expected));
  }

  /** What errors call a key. */
  default String noun() {
    return "Option";
  }

  /** A value as errors show it. */
  default String shown(String key) {
    return values().getOrDefault(key, "");
  }

  private String keyOf(Option<?> option) {
    if (option.names().size() == 1) {
      return option.key();
    }
    requireAtMostOne(List.of(option));
    return option.names().stream().filter(values()::containsKey).findFirst().orElse(option.key());
  }
}
