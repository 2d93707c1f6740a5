package dev.thaw.schema;

/**
 * A type that Thaw can name but neither read nor write, such as {@code variant} or {@code
 * geometry}. The table's other columns stay readable.
 */
public record OpaqueType(String name) implements Type {
  @Override
  public Kind kind() {
    return Kind.OPAQUE;
  }

  @Override
  public String toString() {
    return name;
  }
}
