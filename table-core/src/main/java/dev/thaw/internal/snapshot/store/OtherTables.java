package dev.thaw.internal.snapshot.store;

import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The other tables of a table's catalog, whose files its clean-up must not delete. */
public interface OtherTables {
  OtherTables NONE = List::of;

  /**
   * A table that is not read yet.
   *
   * @param load gives null if the table is gone
   */
  record Entry(String name, Supplier<MetadataStore.@Nullable Version> load) {}

  List<Entry> list();

  /** The tables that may be this one under another name. It may include others. */
  default List<Entry> listPossibleAliases(MetadataStore.Version table) {
    return list();
  }

  /** The owner in the {@link OwnedIds} of this catalog's metadata files, if they have one. */
  default @Nullable String catalogId() {
    return null;
  }
}
