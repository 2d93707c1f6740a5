package dev.thaw.cli.internal.rewrite;

import dev.thaw.flink.sql.internal.syntax.Tokens;

/** Writes a {@code CALL} of one of Thaw's procedures on a table. */
final class ProcedureCall {
  private final String procedure;
  private final StringBuilder arguments = new StringBuilder();

  ProcedureCall(String procedure) {
    this.procedure = procedure;
  }

  ProcedureCall with(String name, Object sql) {
    arguments.append(", ").append(Tokens.quotedName(name)).append(" => ").append(sql);
    return this;
  }

  String on(String catalog, String table) {
    return "CALL %s(`table` => %s%s)"
        .formatted(
            CallStatement.procedure(catalog, procedure), Tokens.quotedString(table), arguments);
  }
}
