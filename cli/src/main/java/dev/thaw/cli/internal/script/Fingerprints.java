package dev.thaw.cli.internal.script;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.thaw.flink.sql.internal.syntax.Tokens;
import dev.thaw.internal.base.option.Secrets;
import dev.thaw.internal.base.path.Locations;
import dev.thaw.internal.metastore.type.CatalogType;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.StringJoiner;
import java.util.TreeMap;
import java.util.UUID;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Tells whether a statement is the one that ran before. Its fingerprint covers its words and the
 * session statements that give them their meaning, but no layout, comment or secret.
 */
final class Fingerprints {
  static final int LENGTH = digest().length();

  /** The catalog options that say where the tables are, as opposed to how they are reached. */
  private static final Set<String> PLACE =
      Set.of("warehouse", "uri", "catalog-name", "base-namespace", "default-database");

  /** Settings that change no row, and that a job may need changed in order to go on. */
  private static final Pattern TUNING =
      Pattern.compile(
          "'(execution\\.checkpointing\\.|restart-strategy\\.|taskmanager\\.|pipeline\\.name').*");

  private final Map<String, String> temporaryObjects = new HashMap<>();
  private String namespace;
  private String settings = "";

  Fingerprints(Map<String, String> catalogOptions) {
    Map<String, String> place = new TreeMap<>(catalogOptions);
    place.keySet().retainAll(PLACE);
    if (CatalogType.of(catalogOptions).warehouseIsFolder()) {
      place.computeIfPresent("warehouse", (key, folder) -> Locations.absolute(folder));
    }
    place.replaceAll(Secrets::hide);
    namespace = digest(place);
  }

  /** Takes in a statement that lasts for the session. */
  void add(String sql, Effect effect) {
    Tokens tokens = new Tokens(sql);
    if (effect.kind() == Effect.Kind.NAMESPACE) {
      namespace = digest(namespace, words(tokens));
    } else if (effect.kind() == Effect.Kind.TEMPORARY_OBJECT) {
      temporaryObjects.put(key(requireNonNull(effect.object()).name()), of(sql, effect));
    } else if (!TUNING.matcher(tokens.text(1)).matches()) {
      settings = digest(settings, words(tokens));
    }
  }

  String of(String sql, Effect effect) {
    List<String> used =
        namesIn(sql).stream()
            .filter(temporaryObjects::containsKey)
            .map(temporaryObjects::get)
            .toList();
    boolean onlyDefines =
        effect.kind() == Effect.Kind.DEFINITION
            || effect.kind() == Effect.Kind.DROP
            || effect.kind() == Effect.Kind.TEMPORARY_OBJECT;
    return digest(namespace, onlyDefines ? "" : settings, used, words(new Tokens(sql)));
  }

  /** Every word that may name an object, as a {@link #key}. */
  static Set<String> namesIn(String sql) {
    Tokens tokens = new Tokens(sql);
    Set<String> names = new LinkedHashSet<>();
    for (int i = 0; i < tokens.size(); i++) {
      if (tokens.isName(i)) {
        tokens.seek(i);
        names.add(key(tokens.name("a name")));
      }
    }
    return names;
  }

  /** The names of functions match in any letter case. */
  static String key(String name) {
    return name.toLowerCase(Locale.ROOT);
  }

  private static String words(Tokens tokens) {
    StringJoiner words = new StringJoiner(" ");
    for (int i = 0; i <= tokens.size(); i++) {
      tokens.gapBefore(i).stream().filter(gap -> gap.startsWith("/*+")).forEach(words::add);
      words.add(tokens.text(i));
    }
    return Secrets.hide(words.toString());
  }

  static String digest(@Nullable Object... parts) {
    return UUID.nameUUIDFromBytes(Arrays.toString(parts).getBytes(UTF_8)).toString();
  }
}
