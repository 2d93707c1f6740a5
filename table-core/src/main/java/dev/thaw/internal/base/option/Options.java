package dev.thaw.internal.base.option;

import dev.thaw.error.InvalidInputException;
import java.io.Serializable;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Options that may hold secrets, or references to them. Printing them shows none. */
public record Options(Map<String, String> given) implements Serializable {
  public Options {
    given = Map.copyOf(given);
  }

  public boolean has(String key) {
    return given.containsKey(key);
  }

  /** References are looked up on every call, so a secret that is replaced takes effect. */
  public @Nullable String get(String key) {
    String value = given.get(key);
    return value == null ? null : References.resolve(key, value);
  }

  public String get(String key, String fallback) {
    return Objects.requireNonNullElse(get(key), fallback);
  }

  /** The options whose keys have a prefix, without it. */
  public Map<String, String> under(String prefix) {
    return given.keySet().stream()
        .filter(key -> key.startsWith(prefix))
        .collect(Collectors.toMap(key -> key.substring(prefix.length()), key -> get(key, "")));
  }

  public int number(String key, int fallback, int least) {
    String text = get(key, Integer.toString(fallback)).strip();
    if (!text.matches("\\d{1,9}") || Integer.parseInt(text) < least) {
      throw invalid(key, "a whole number of at least " + least);
    }
    return Integer.parseInt(text);
  }

  public boolean flag(String key, boolean fallback) {
    return oneOf(key, Boolean.toString(fallback), "true", "false").equals("true");
  }

  /** One of the choices, which may be given in any letter case. */
  public String oneOf(String key, String fallback, String... choices) {
    return Stream.of(choices)
        .filter(get(key, fallback).strip()::equalsIgnoreCase)
        .findFirst()
        .orElseThrow(() -> invalid(key, "'" + String.join("' or '", choices) + "'"));
  }

  public InvalidInputException invalid(String key, String expected) {
    return new InvalidInputException(
        "'"
            + key
            + "' is "
            + (has(key) ? "'" + shown(key) + "'" : "not given")
            + ". Set it to "
            + expected
            + ".");
  }

  public String shown(String key) {
    return Secrets.hide(key, given.getOrDefault(key, ""));
  }

  /**
   * Text from a server or a driver, without the secrets that it may quote. It never fails, since
   * that would hide the failure being described, which may be a commit's unknown outcome.
   */
  public String hidden(String text) {
    try {
      return Secrets.hide(text, under(""));
    } catch (InvalidInputException e) {
      return "(withheld, since it may quote a secret: " + e.getMessage() + ")";
    }
  }

  @Override
  public String toString() {
    return given.keySet().stream().sorted().map(key -> key + "=" + shown(key)).toList().toString();
  }
}
