package dev.thaw.schema;

import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/**
 * A column, or a part of a nested one. Files refer to it by id, so its name may change.
 *
 * @param initialDefault the value in rows written before the field existed, as Iceberg's
 *     single-value JSON
 * @param writeDefault the value in new rows that leave the field out, as Iceberg's single-value
 *     JSON
 */
public record Field(
    int id,
    String name,
    Type type,
    boolean required,
    @Nullable String doc,
    @Nullable String initialDefault,
    @Nullable String writeDefault)
    implements Serializable {

  /** A field that is never null. It gets its id when a schema is built. */
  public static Field required(String name, Type type) {
    return new Field(0, name, type, true, null, null, null);
  }

  /** A field that may be null. It gets its id when a schema is built. */
  public static Field optional(String name, Type type) {
    return new Field(0, name, type, false, null, null, null);
  }

  /** For Thaw's own modules: ids are assigned by the schema. */
  public Field withId(int newId) {
    return new Field(newId, name, type, required, doc, initialDefault, writeDefault);
  }

  public Field withName(String newName) {
    return new Field(id, newName, type, required, doc, initialDefault, writeDefault);
  }

  public Field withType(Type newType) {
    return new Field(id, name, newType, required, doc, initialDefault, writeDefault);
  }

  public Field withRequired(boolean newRequired) {
    return new Field(id, name, type, newRequired, doc, initialDefault, writeDefault);
  }

  public Field withDoc(@Nullable String newDoc) {
    return new Field(id, name, type, required, newDoc, initialDefault, writeDefault);
  }

  /**
   * Sets both defaults, as Iceberg's single-value JSON such as {@code 0} or {@code "new"}. Needs
   * format version 3.
   */
  public Field withDefault(@Nullable String json) {
    return new Field(id, name, type, required, doc, json, json);
  }

  @Override
  public String toString() {
    return name + ": " + type + (required ? " not null" : "");
  }
}
