package dev.thaw.flink.sql.internal.alter;

import dev.thaw.error.InvalidInputException;
import dev.thaw.flink.sql.internal.syntax.Tokens;
import dev.thaw.internal.operation.alter.TableDraft;

/** The clauses of {@link AlterClauses} that change the partitioning. */
record PartitionClauses(Tokens tokens, TableDraft draft) {
  void clause() {
    if (tokens.accept("ADD PARTITION FIELD")) {
      add();
    } else if (tokens.accept("DROP PARTITION FIELD")) {
      draft.partitioning().drop(term());
    } else if (tokens.accept("REPLACE PARTITION FIELD")) {
      draft.partitioning().drop(term());
      tokens.expect("WITH");
      add();
    } else if (tokens.accept("REPLACE PARTITION FIELDS")) {
      tokens.expect("WITH");
      int open = tokens.position();
      tokens.expect("(");
      tokens.seek(open);
      tokens.skip();
      draft.partitioning().set(tokens.text(open + 1, tokens.position() - 1));
    } else {
      throw new InvalidInputException(
          "Write ADD PARTITION FIELD hours(ts), DROP PARTITION FIELD hours(ts), REPLACE PARTITION"
              + " FIELD days(ts) WITH hours(ts), or REPLACE PARTITION FIELDS WITH (days(ts),"
              + " bucket(16, id)).");
    }
  }

  private void add() {
    String term = term();
    draft.partitioning().add(term, tokens.accept("AS") ? tokens.name("the field's name") : null);
  }

  private String term() {
    int start = tokens.position();
    tokens.path("a column, or a transform such as days(ts)");
    if (tokens.at("(")) {
      tokens.skip();
    }
    return tokens.text(start, tokens.position());
  }
}
