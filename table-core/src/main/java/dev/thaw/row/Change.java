package dev.thaw.row;

/** One row of a changelog. */
public record Change(ChangeKind kind, Row row) {
  @Override
  public String toString() {
    return kind.symbol() + row;
  }
}
