package dev.thaw.internal.base.option;

import dev.thaw.error.InvalidInputException;
import java.io.Serializable;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Options whose values may be secrets, or {@link SecretReferences} to secrets. No secret is
 * printed.
 */
public record CatalogOptions(Map<String, String> given) implements OptionReader, Serializable {
  public CatalogOptions {
    given = Map.copyOf(given);
  }

  @Override
  public Map<String, String> values() {
    return given;
  }

  /** References are looked up on every call, so a secret that is replaced takes effect. */
  @Override
  public @Nullable String get(String key) {
    String value = given.get(key);
    return value == null ? null : SecretReferences.resolve(key, value);
  }

  /** The values whose keys match a pattern such as {@code header.*}, by the rest of the key. */
  public Map<String, String> under(Option<String> pattern) {
    return under(pattern.key().replace("*", ""));
  }

  public Map<String, String> resolved() {
    return under("");
  }

  private Map<String, String> under(String prefix) {
    return given.keySet().stream()
        .filter(key -> key.startsWith(prefix))
        .collect(
            Collectors.toMap(
                key -> key.substring(prefix.length()),
                key -> SecretReferences.resolve(key, given.getOrDefault(key, ""))));
  }

  @Override
  public String shown(String key) {
    return Secrets.hide(key, given.getOrDefault(key, ""));
  }

  /**
   * Masks the secrets that a server's or driver's message may quote. It never throws, since that
   * would hide the failure being reported, which may be a commit's unknown outcome.
   */
  public String hidden(String text) {
    try {
      return Secrets.hide(text, resolved());
    } catch (InvalidInputException e) {
      return "(withheld, since it may quote a secret: " + e.getMessage() + ")";
    }
  }

  @Override
  public String toString() {
    return given.keySet().stream().sorted().map(key -> key + "=" + shown(key)).toList().toString();
  }
}
