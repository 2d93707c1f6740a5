package dev.thaw.internal.format.parquet.read;

import dev.thaw.internal.format.parquet.encoding.MalformedException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A field of a file, with Parquet's several layouts of lists and maps normalized to one. A {@code
 * definition} is the level from which the field is not null.
 */
sealed interface StoredField {

  /** Any column of this field. The levels of each show where the field is null or repeats. */
  StoredColumn anyColumn();

  record Primitive(StoredColumn column) implements StoredField {

    @Override
    public StoredColumn anyColumn() {
      return column;
    }
  }

  record Member(String name, @Nullable Integer id, StoredField field) {}

  record Struct(int definition, List<Member> members) implements StoredField {
    @Override
    public StoredColumn anyColumn() {
      MalformedException.check(!members.isEmpty(), "a group has no columns");
      return members.get(0).field().anyColumn();
    }
  }

  /** A list, or a map as a list of structs. Its elements exist from the next definition level. */
  record Repeated(int definition, boolean isMap, StoredField element) implements StoredField {
    @Override
    public StoredColumn anyColumn() {
      return element.anyColumn();
    }
  }
}
