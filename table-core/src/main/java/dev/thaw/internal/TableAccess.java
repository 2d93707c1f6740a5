package dev.thaw.internal;

import dev.thaw.internal.snapshot.store.TableHandle;
import dev.thaw.table.Table;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;

/**
 * Converts between a public {@link Table} and its {@link TableHandle}, which users must not see.
 * Java cannot open a member to chosen packages only, so this reaches private members of the table.
 */
public final class TableAccess {
  private static final Field HANDLE;
  private static final Constructor<Table> CONSTRUCTOR;

  static {
    try {
      HANDLE = Table.class.getDeclaredField("handle");
      CONSTRUCTOR = Table.class.getDeclaredConstructor(TableHandle.class);
    } catch (ReflectiveOperationException e) {
      throw mismatch(e);
    }
    HANDLE.setAccessible(true);
    CONSTRUCTOR.setAccessible(true);
  }

  private TableAccess() {}

  public static TableHandle handle(Table table) {
    try {
      return (TableHandle) HANDLE.get(table);
    } catch (ReflectiveOperationException e) {
      throw mismatch(e);
    }
  }

  public static Table table(TableHandle handle) {
    try {
      return CONSTRUCTOR.newInstance(handle);
    } catch (ReflectiveOperationException e) {
      throw mismatch(e);
    }
  }

  private static LinkageError mismatch(ReflectiveOperationException cause) {
    return new LinkageError("TableAccess does not match the private members of Table", cause);
  }
}
