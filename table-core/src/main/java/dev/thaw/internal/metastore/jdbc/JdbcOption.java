package dev.thaw.internal.metastore.jdbc;

import dev.thaw.internal.base.option.CatalogOption;
import dev.thaw.internal.base.option.Option;

/** The options of a JDBC catalog. */
public final class JdbcOption {
  static final Option<String> URI = CatalogOption.URI;
  static final Option<String> BASE_NAMESPACE = CatalogOption.BASE_NAMESPACE;
  static final Option<String> USER = Option.text("jdbc.user").describedAs("Passed to the driver.");
  static final Option<String> PASSWORD = Option.text("jdbc.password");
  static final Option<String> FOR_DRIVER = Option.text("jdbc.*");
  static final Option<Boolean> CREATE_TABLES =
      Option.flag("jdbc.init-catalog-tables")
          .byDefault(true)
          .describedAs("Creates Iceberg's two tables if they are missing.");
  static final Option<String> SCHEMA_VERSION =
      Option.choice("jdbc.schema-version", "V0", "V1")
          .byDefault("V0")
          .describedAs("`V1` adds the column that Iceberg's views need.");

  private JdbcOption() {}
}
