package dev.thaw.internal.operation.edit;

import dev.thaw.internal.snapshot.metadata.TableProperties;
import org.jspecify.annotations.Nullable;

/** The statements that change rows, and the table properties that say how. */
public enum StatementKind {
  UPDATE("UPDATE", "update"),
  DELETE("DELETE", "delete"),
  MERGE("MERGE", "merge"),
  /** It removes rows as a DELETE does. */
  OVERWRITE("INSERT OVERWRITE", "delete"),
  /** An upsert of rows that were read from the same table. */
  INSERT("INSERT", "merge");

  public static final String COPY_ON_WRITE = "copy-on-write";
  public static final String MERGE_ON_READ = "merge-on-read";

  private final String sql;
  private final String prefix;

  StatementKind(String sql, String property) {
    this.sql = sql;
    this.prefix = "write." + property;
  }

  public String modeProperty() {
    return prefix + ".mode";
  }

  public boolean copiesOnWrite(TableProperties properties) {
    return properties.choice(modeProperty(), COPY_ON_WRITE, MERGE_ON_READ).equals(COPY_ON_WRITE);
  }

  /** Null for the statements that would lose rows at any level but serializable. */
  public @Nullable String isolationProperty() {
    return this == OVERWRITE || this == INSERT ? null : prefix + ".isolation-level";
  }

  public boolean isSerializable(TableProperties properties) {
    String property = isolationProperty();
    return property == null
        || properties.choice(property, "serializable", "snapshot").equals("serializable");
  }

  @Override
  public String toString() {
    return sql;
  }
}
