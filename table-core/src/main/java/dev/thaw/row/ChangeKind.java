package dev.thaw.row;

/** What a change does to its row. */
public enum ChangeKind {
  INSERT("+I"),
  UPDATE_BEFORE("-U"),
  UPDATE_AFTER("+U"),
  DELETE("-D");

  private final String symbol;

  ChangeKind(String symbol) {
    this.symbol = symbol;
  }

  /** Flink's short spelling, such as {@code +I}. */
  public String symbol() {
    return symbol;
  }

  /** Whether the row is live after the change. */
  public boolean adds() {
    return this == INSERT || this == UPDATE_AFTER;
  }
}
