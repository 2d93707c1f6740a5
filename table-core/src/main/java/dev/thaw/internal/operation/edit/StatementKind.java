package dev.thaw.internal.operation.edit;

import dev.thaw.internal.base.option.Option;
import dev.thaw.internal.base.option.TableProperty;
import dev.thaw.internal.snapshot.metadata.TableProperties;
import org.jspecify.annotations.Nullable;

/** The statements that change rows, and the table properties that say how. */
@SuppressWarnings("ImmutableEnumChecker") // An Option is immutable.
public enum StatementKind {
  UPDATE(TableProperty.UPDATE_MODE, TableProperty.UPDATE_ISOLATION),
  DELETE(TableProperty.DELETE_MODE, TableProperty.DELETE_ISOLATION),
  MERGE(TableProperty.MERGE_MODE, TableProperty.MERGE_ISOLATION),
  /** Removes rows as a DELETE does. */
  OVERWRITE(TableProperty.DELETE_MODE, null),
  /** An upsert of rows that were read from the same table. */
  INSERT(TableProperty.MERGE_MODE, null);

  private final Option<String> mode;
  private final @Nullable Option<String> isolation;

  StatementKind(Option<String> mode, @Nullable Option<String> isolation) {
    this.mode = mode;
    this.isolation = isolation;
  }

  boolean copiesOnWrite(TableProperties properties) {
    // A copy is out of date as soon as a sink deletes a position in its file.
    String usual = properties.deletesByPosition() ? "merge-on-read" : "copy-on-write";
    return properties.get(mode, usual).equals("copy-on-write");
  }

  /**
   * Null for the statements that are always serializable, because they would lose rows otherwise.
   */
  @Nullable Option<String> isolation() {
    return isolation;
  }

  boolean isSerializable(TableProperties properties) {
    return isolation == null || properties.get(isolation).equals("serializable");
  }

  @Override
  public String toString() {
    return this == OVERWRITE ? "INSERT OVERWRITE" : name();
  }
}
