package dev.thaw.internal.base.option;

import static dev.thaw.internal.base.option.Option.text;

/** The options that several kinds of catalog share, by Iceberg's names. */
public final class CatalogOption {
  public static final Option<String> TYPE =
      text("catalog-type")
          .byDefault("hadoop")
          .describedAs("Or `jdbc`, `rest`. `catalog-impl` takes Iceberg's class name.");
  public static final Option<String> CLASS = text("catalog-impl");
  public static final Option<String> WAREHOUSE =
      text("warehouse")
          .byDefault("", "")
          .describedAs("The folder of the databases; for REST, what the server asks for.");
  public static final Option<String> NAME =
      text("catalog-name")
          .byDefault("lake", "The name in `CREATE CATALOG`, or `lake`")
          .describedAs("JDBC: engines see each other's tables only under the same name.");
  public static final Option<String> URI =
      text("uri").byDefault("", "").describedAs("The JDBC URL, or the REST URL without `/v1`.");
  public static final Option<String> BASE_NAMESPACE =
      text("base-namespace")
          .byDefault("", "")
          .describedAs("JDBC and REST: the namespace that holds the databases.");

  private CatalogOption() {}
}
