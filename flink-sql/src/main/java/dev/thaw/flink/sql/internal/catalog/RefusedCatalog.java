package dev.thaw.flink.sql.internal.catalog;

import org.apache.flink.table.catalog.GenericInMemoryCatalog;

/**
 * A catalog that fails when it is opened. If its factory failed instead, Flink's error would show
 * the options, which hold a secret.
 */
public final class RefusedCatalog extends GenericInMemoryCatalog {
  private final RuntimeException failure;

  public RefusedCatalog(String name, RuntimeException failure) {
    super(name);
    this.failure = failure;
  }

  @Override
  public void open() {
    throw failure;
  }
}
