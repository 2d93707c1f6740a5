package dev.thaw.flink.sql.internal.catalog;

import org.apache.flink.table.catalog.GenericInMemoryCatalog;

/**
 * A catalog that fails when it is opened. Had its factory failed, Flink would have quoted its
 * options.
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
