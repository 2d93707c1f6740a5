package dev.thaw.cli.internal.sql;

/** One statement of a script, without its semicolon, and the line and column where it starts. */
public record ScriptStatement(String sql, int line, int column) {
  /** The text at its place in the script, so that Flink's errors point at the script's lines. */
  String positioned() {
    return "\n".repeat(line - 1) + " ".repeat(column - 1) + sql;
  }
}
