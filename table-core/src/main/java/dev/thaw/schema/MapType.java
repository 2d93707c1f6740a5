package dev.thaw.schema;

import dev.thaw.error.InvalidInputException;
import java.util.List;

/** Pairs of a key, which is never null, and a value. */
public record MapType(Field key, Field value) implements Type {
  public MapType {
    if (!key.required()) {
      throw new InvalidInputException("A map's key cannot be optional.");
    }
  }

  @Override
  public Kind kind() {
    return Kind.MAP;
  }

  @Override
  public List<Field> fields() {
    return List.of(key, value);
  }

  @Override
  public String toString() {
    return "map<" + key.type() + ", " + value.type() + ">";
  }
}
