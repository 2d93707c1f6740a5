package dev.thaw.flink.sql;

import dev.thaw.error.InvalidInputException;
import dev.thaw.flink.common.internal.Spelling;
import dev.thaw.flink.sql.internal.catalog.ThawCatalog;
import dev.thaw.flink.sql.internal.option.ConnectorOptions;
import dev.thaw.flink.sql.internal.planner.Staging;
import dev.thaw.internal.base.option.CatalogOptions;
import dev.thaw.internal.metastore.type.CatalogType;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.ConfigOptions;
import org.apache.flink.table.catalog.Catalog;
import org.apache.flink.table.factories.CatalogFactory;

/**
 * Flink finds this factory; programs do not call it. It makes the catalog of {@code CREATE CATALOG
 * lake WITH ('type'='thaw', …)}.
 */
public final class ThawCatalogFactory implements CatalogFactory {
  private static final String DEFAULT_DATABASE = "default-database";
  private static final List<String> KNOWN_KEYS =
      Stream.concat(CatalogType.allKeys().stream(), Stream.of(DEFAULT_DATABASE)).toList();

  @Override
  public String factoryIdentifier() {
    return "thaw";
  }

  @Override
  public Set<ConfigOption<?>> requiredOptions() {
    return Set.of();
  }

  @Override
  public Set<ConfigOption<?>> optionalOptions() {
    return KNOWN_KEYS.stream()
        .map(key -> ConfigOptions.key(key).stringType().noDefaultValue())
        .collect(Collectors.toSet());
  }

  @Override
  public Catalog createCatalog(Context context) {
    return ConnectorOptions.keepingSecrets(
        context.getOptions(), Catalog.class, () -> create(context));
  }

  private static ThawCatalog create(Context context) {
    Map<String, String> options = new HashMap<>(context.getOptions());
    options.remove("type");
    String database = Objects.requireNonNullElse(options.remove(DEFAULT_DATABASE), "default");
    // As in Iceberg, a JDBC catalog stores its tables under the catalog's name.
    options.putIfAbsent("catalog-name", context.getName());
    for (String key : options.keySet()) {
      if (!CatalogType.isOption(key)) {
        throw new InvalidInputException(
            "Catalog %s: '%s' is not an option. The nearest is '%s'."
                .formatted(context.getName(), key, Spelling.nearest(key, KNOWN_KEYS)));
      }
    }
    ThawCatalog catalog = new ThawCatalog(context.getName(), database, new CatalogOptions(options));
    Staging.request(context.getConfiguration());
    return catalog;
  }
}
