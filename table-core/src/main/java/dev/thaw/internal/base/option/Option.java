package dev.thaw.internal.base.option;

import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The declaration of one option or table property. An {@link OptionReader} reads its value, and
 * {@code docs/options.md} is generated from it.
 *
 * @param names its key, and then any other names. A key that ends in {@code *} stands for all keys
 *     with that prefix.
 * @param parser returns null or throws {@link IllegalArgumentException} for an invalid value
 * @param expected the valid values, in words that complete "Set it to …"
 * @param shownDefault the default as the manual shows it; empty if there is none
 * @param description for the manual, in Markdown. If it is empty, the option shares the row of the
 *     one declared before it.
 */
public record Option<T>(
    List<String> names,
    Function<String, @Nullable T> parser,
    String expected,
    @Nullable T defaultValue,
    String shownDefault,
    String description) {

  public static <T> Option<T> of(
      String key, String expected, Function<String, @Nullable T> parser) {
    return new Option<>(List.of(key), parser, expected, null, "", "");
  }

  /** Any text, exactly as it is given. The other kinds ignore spaces around a value. */
  public static Option<String> text(String key) {
    return of(key, "a text", text -> text);
  }

  /** One of some words, given in any letter case and read as it is declared. */
  public static Option<String> choice(String key, String... words) {
    return of(
        key,
        "'" + String.join("' or '", words) + "'",
        text -> Stream.of(words).filter(text.strip()::equalsIgnoreCase).findFirst().orElse(null));
  }

  public static Option<Boolean> flag(String key) {
    return choice(key, "true", "false").map(Boolean::valueOf);
  }

  public static Option<Long> number(String key, long least) {
    return number(key, least, Long.MAX_VALUE);
  }

  public static Option<Long> number(String key, long least, long most) {
    String range =
        most < Long.MAX_VALUE
            ? " from " + least + " to " + most
            : least > Long.MIN_VALUE ? " of at least " + least : "";
    return Option.<Long>of(key, "", text -> Long.valueOf(text.strip()))
        .where(value -> value >= least && value <= most, "a whole number" + range);
  }

  public static Option<Integer> integer(String key, int least) {
    Option<Long> number = number(key, least == Integer.MIN_VALUE ? Long.MIN_VALUE : least);
    return number.where(value -> value == value.intValue(), number.expected).map(Long::intValue);
  }

  /** Takes only the values that pass a test. */
  public Option<T> where(Predicate<T> isValid, String validValues) {
    Function<String, @Nullable T> narrowed =
        text -> {
          T value = parser.apply(text);
          return value != null && isValid.test(value) ? value : null;
        };
    return new Option<>(names, narrowed, validValues, defaultValue, shownDefault, description);
  }

  /** Converts the values to another type. Call it before giving a default. */
  public <U> Option<U> map(Function<T, U> convert) {
    Function<String, @Nullable U> converting =
        text -> {
          T value = parser.apply(text);
          return value == null ? null : convert.apply(value);
        };
    return new Option<>(names, converting, expected, null, "", description);
  }

  public Option<T> byDefault(T value) {
    return byDefault(value, String.valueOf(value));
  }

  /** With a null value, the code that reads the option works out the default that is shown. */
  public Option<T> byDefault(@Nullable T value, String shown) {
    return new Option<>(names, parser, expected, value, shown, description);
  }

  public Option<T> alsoNamed(String name) {
    List<String> all = Stream.concat(names.stream(), Stream.of(name)).toList();
    return new Option<>(all, parser, expected, defaultValue, shownDefault, description);
  }

  public Option<T> describedAs(String text) {
    return new Option<>(names, parser, expected, defaultValue, shownDefault, text);
  }

  /** The same option under another key, for keys with a variable part such as a column's name. */
  public Option<T> withKey(String key) {
    return new Option<>(List.of(key), parser, expected, defaultValue, shownDefault, description);
  }

  public String key() {
    return names.get(0);
  }

  public boolean matches(String key) {
    return names.stream()
        .anyMatch(
            name -> name.endsWith("*") ? key.startsWith(name.replace("*", "")) : name.equals(key));
  }

  /** The options among a class's constants. A constant that holds this list must come last. */
  public static List<Option<?>> declaredIn(Class<?> holder) {
    List<Option<?>> options = new ArrayList<>();
    for (Field field : holder.getDeclaredFields()) {
      if (field.getType() == Option.class && field.trySetAccessible()) {
        try {
          options.add(
              (Option<?>)
                  Objects.requireNonNull(field.get(null), field + " is declared after the list"));
        } catch (IllegalAccessException e) {
          throw new IllegalStateException(e);
        }
      }
    }
    return List.copyOf(options);
  }

  /** Every name of these options. */
  public static List<String> namesOf(List<? extends Option<?>> options) {
    return options.stream().flatMap(option -> option.names().stream()).distinct().toList();
  }
}
