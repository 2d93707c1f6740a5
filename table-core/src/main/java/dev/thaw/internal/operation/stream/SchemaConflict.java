package dev.thaw.internal.operation.stream;

import dev.thaw.error.InvalidInputException;
import dev.thaw.internal.snapshot.metadata.StoredSnapshot;
import dev.thaw.internal.snapshot.metadata.TableMetadata;
import dev.thaw.schema.Field;
import dev.thaw.schema.Type;
import org.jspecify.annotations.Nullable;

/** Detects a schema change that a running stream cannot follow. */
public final class SchemaConflict {
  private SchemaConflict() {}

  /** Fails if neither the table nor the snapshot, which may predate a change, fits the columns. */
  public static void check(Type read, TableMetadata metadata, StoredSnapshot snapshot) {
    InvalidInputException conflict = between(read, metadata.schema().struct());
    if (conflict != null && between(read, metadata.layout().schemaOf(snapshot).struct()) != null) {
      throw conflict;
    }
  }

  /**
   * Returns the reason to stop, or null. Added, renamed and reordered columns are harmless. A
   * dropped column is not: the next compaction erases its values, and retractions would then no
   * longer match the rows that were emitted.
   */
  public static @Nullable InvalidInputException between(Type read, Type written) {
    return between("", read, written);
  }

  private static @Nullable InvalidInputException between(String prefix, Type read, Type written) {
    for (Field field : read.fields()) {
      String name = prefix + field.name();
      Field now =
          written.fields().stream()
              .filter(candidate -> candidate.id() == field.id())
              .findFirst()
              .orElse(null);
      if (now == null) {
        return changed(name, "was dropped");
      } else if (field.required() && !now.required()) {
        return changed(name, "may now be null");
      } else if (!field.type().isNested() && !field.type().equals(now.type())) {
        return changed(name, "changed its type from " + field.type() + " to " + now.type());
      }
      InvalidInputException inside = between(name + ".", field.type(), now.type());
      if (inside != null) {
        return inside;
      }
    }
    return null;
  }

  private static InvalidInputException changed(String name, String how) {
    return new InvalidInputException(
        ("Column '%s' %s while the stream was reading it. Start the read again from its"
                + " last checkpoint, so that it is planned for the new schema.")
            .formatted(name, how));
  }
}
