package dev.thaw.cli.internal.sql;

/** One statement of a script, without its semicolon, and the line and column where it starts. */
public record ScriptStatement(String sql, int line, int column) {
  /** The text, padded to its position so that Flink's errors give the script's line numbers. */
  String positioned() {
    return "\n".repeat(line - 1) + " ".repeat(column - 1) + sql;
  }
}
