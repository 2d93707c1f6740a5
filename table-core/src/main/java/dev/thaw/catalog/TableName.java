package dev.thaw.catalog;

import java.io.Serializable;

/** A table within a catalog. */
public record TableName(String database, String table) implements Serializable {
  /**
   * Reads {@code db.name}, or {@code name} in the database {@code default}. The first dot divides
   * the two.
   */
  public static TableName parse(String text) {
    int dot = text.indexOf('.');
    return dot < 0
        ? new TableName("default", text)
        : new TableName(text.substring(0, dot), text.substring(dot + 1));
  }

  @Override
  public String toString() {
    return database + "." + table;
  }
}
