package dev.thaw.flink.sql;

import dev.thaw.catalog.Catalog;
import dev.thaw.error.InvalidInputException;
import dev.thaw.flink.common.internal.FlinkStorage;
import dev.thaw.flink.sql.internal.catalog.ThawCatalog;
import dev.thaw.flink.sql.internal.option.ConnectorOptions;
import dev.thaw.flink.sql.internal.option.Spelling;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.ConfigOptions;
import org.apache.flink.table.factories.CatalogFactory;

/** Makes the catalog of {@code CREATE CATALOG lake WITH ('type'='thaw', 'warehouse'='…')}. */
public final class ThawCatalogFactory implements CatalogFactory {
  private static final String DEFAULT_DATABASE = "default-database";

  @Override
  public String factoryIdentifier() {
    return "thaw";
  }

  @Override
  public Set<ConfigOption<?>> requiredOptions() {
    return Set.of(ConfigOptions.key("warehouse").stringType().noDefaultValue());
  }

  @Override
  public Set<ConfigOption<?>> optionalOptions() {
    return Set.of(
        ConfigOptions.key("catalog-type").stringType().defaultValue("hadoop"),
        ConfigOptions.key(DEFAULT_DATABASE).stringType().defaultValue("default"));
  }

  @Override
  public org.apache.flink.table.catalog.Catalog createCatalog(Context context) {
    Map<String, String> options = new HashMap<>(context.getOptions());
    options.remove("type");
    String database = Objects.requireNonNullElse(options.remove(DEFAULT_DATABASE), "default");
    options.keySet().removeAll(ConnectorOptions.WITHOUT_EFFECT);
    for (String key : options.keySet()) {
      if (!ConnectorOptions.OF_CATALOG.contains(key)) {
        List<String> known = new ArrayList<>(ConnectorOptions.OF_CATALOG);
        known.add(DEFAULT_DATABASE);
        throw new InvalidInputException(
            "Catalog "
                + context.getName()
                + ": '"
                + key
                + "' is not an option. The nearest is '"
                + Spelling.nearest(key, known)
                + "'.");
      }
    }
    return new ThawCatalog(context.getName(), database, Catalog.open(options, new FlinkStorage()));
  }
}
