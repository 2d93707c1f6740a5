package dev.thaw.internal;

import dev.thaw.internal.snapshot.store.TableHandle;
import dev.thaw.table.Table;
import java.lang.invoke.MethodHandles;
import java.util.Objects;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Converts between a public {@link Table} and its {@link TableHandle}, which users must not see.
 * Java cannot open a member to chosen packages only, so {@code Table} registers the two conversions
 * here when it is loaded.
 */
public final class TableAccess {
  private static volatile @Nullable Conversions conversions;

  private record Conversions(
      Function<Table, TableHandle> handle, Function<TableHandle, Table> table) {}

  private TableAccess() {}

  public static void register(
      Function<Table, TableHandle> handle, Function<TableHandle, Table> table) {
    conversions = new Conversions(handle, table);
  }

  public static TableHandle handle(Table table) {
    return conversions().handle().apply(table);
  }

  public static Table table(TableHandle handle) {
    return conversions().table().apply(handle);
  }

  private static Conversions conversions() {
    try {
      MethodHandles.lookup().ensureInitialized(Table.class);
    } catch (IllegalAccessException e) {
      throw new LinkageError("Table is not public", e);
    }
    return Objects.requireNonNull(conversions);
  }
}
