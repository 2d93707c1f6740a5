package dev.thaw.flink.sql.internal.alter;

import dev.thaw.error.InvalidInputException;
import dev.thaw.flink.sql.internal.definition.TableEdit;
import dev.thaw.flink.sql.internal.syntax.Tokens;
import dev.thaw.internal.operation.alter.ColumnPath;
import dev.thaw.schema.Field;
import dev.thaw.schema.Type;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Parses and applies the clauses after {@code ALTER TABLE t}, in the syntax that Iceberg's users
 * know. Semicolons separate several clauses.
 */
public record AlterClauses(Tokens tokens, TableEdit edit) {

  public static void apply(String text, TableEdit edit) {
    Tokens tokens = new Tokens(text);
    do {
      new AlterClauses(tokens, edit).clause();
    } while (tokens.accept(";") && !tokens.atEnd());
    if (!tokens.atEnd()) {
      throw tokens.expected("the end of the statement");
    }
  }

  private void clause() {
    if (tokens.has(tokens.position() + 1, "PARTITION")) {
      partitionClause();
    } else if (tokens.accept("DROP WATERMARK")) {
      edit.setWatermark(null);
    } else if (tokens.accept("ADD COLUMNS", "ADD COLUMN", "ADD")) {
      boolean ifMissing = tokens.accept("IF NOT EXISTS");
      list(() -> add(ifMissing));
    } else if (tokens.accept("DROP COLUMNS", "DROP COLUMN", "DROP")) {
      boolean ifExists = tokens.accept("IF EXISTS");
      list(() -> drop(ifExists));
    } else if (tokens.accept("RENAME COLUMN", "RENAME")) {
      rename();
    } else if (tokens.accept("ALTER COLUMN", "ALTER")) {
      do {
        alter(column());
      } while (tokens.accept(","));
    } else {
      throw tokens.expected(
          "ADD, DROP, RENAME or ALTER COLUMN, or ADD, DROP or REPLACE PARTITION FIELD");
    }
  }

  private void list(Runnable item) {
    boolean enclosed = tokens.accept("(");
    do {
      item.run();
    } while (tokens.accept(","));
    if (enclosed) {
      tokens.expect(")");
    }
  }

  private void add(boolean ifMissing) {
    List<String> path = tokens.path("a column's name");
    int last = path.size() - 1;
    Field field = new TypeParser(tokens).field(path.get(last));
    if (ifMissing && edit.has(String.join(".", path))) {
      position(after -> {});
    } else {
      String name = edit.add(last == 0 ? null : String.join(".", path.subList(0, last)), field);
      position(after -> edit.move(name, after));
    }
  }

  private void drop(boolean ifExists) {
    String name = column();
    if (!ifExists || edit.has(name)) {
      edit.drop(name);
    }
  }

  private void rename() {
    List<String> path = tokens.path("a column's name");
    tokens.expect("TO");
    List<String> renamed = tokens.path("the new name");
    int last = renamed.size() - 1;
    if (last > 0 && !renamed.subList(0, last).equals(path.subList(0, path.size() - 1))) {
      throw new InvalidInputException(
          "Column '%s' cannot move to another struct. Give only its new name."
              .formatted(String.join(".", path)));
    }
    edit.rename(String.join(".", path), renamed.get(last));
  }

  private void alter(String name) {
    int start = tokens.position();
    if (tokens.accept("TYPE", "SET DATA TYPE")) {
      retype(name);
    }
    if (tokens.accept("DROP NOT NULL")) {
      edit.draft().columns().setRequired(name, false);
    } else if (tokens.accept("SET NOT NULL")) {
      edit.draft().columns().setRequired(name, true);
    }
    if (tokens.accept("COMMENT")) {
      edit.setComment(name, tokens.string("a comment in quotes"));
    }
    position(after -> edit.move(name, after));
    if (tokens.position() == start) {
      throw tokens.expected("TYPE, DROP NOT NULL, SET NOT NULL, COMMENT, FIRST or AFTER");
    }
  }

  private void retype(String name) {
    int start = tokens.position();
    TypeParser text = new TypeParser(tokens);
    Type type = text.type(name);
    if (text.narrowed() && type.equals(ColumnPath.of(edit.schema(), name).field().type())) {
      throw TypeChange.cannotNarrow(name, type, tokens.text(start, tokens.position()));
    }
    edit.draft().columns().widen(name, type);
  }

  /** Consumes {@code [FIRST | AFTER column]}. For FIRST, it passes null to the callback. */
  private void position(Consumer<@Nullable String> move) {
    if (tokens.accept("FIRST")) {
      move.accept(null);
    } else if (tokens.accept("AFTER")) {
      move.accept(column());
    }
  }

  private String column() {
    return String.join(".", tokens.path("a column's name"));
  }

  private void partitionClause() {
    if (tokens.accept("ADD PARTITION FIELD")) {
      addPartitionField();
    } else if (tokens.accept("DROP PARTITION FIELD")) {
      edit.draft().partitioning().drop(term());
    } else if (tokens.accept("REPLACE PARTITION FIELD")) {
      edit.draft().partitioning().drop(term());
      tokens.expect("WITH");
      addPartitionField();
    } else if (tokens.accept("REPLACE PARTITION FIELDS")) {
      tokens.expect("WITH");
      int open = tokens.position();
      tokens.expect("(");
      tokens.seek(open);
      tokens.skip();
      edit.draft().partitioning().set(tokens.text(open + 1, tokens.position() - 1));
    } else {
      throw new InvalidInputException(
          "Write ADD PARTITION FIELD hours(ts), DROP PARTITION FIELD hours(ts), REPLACE PARTITION"
              + " FIELD days(ts) WITH hours(ts), or REPLACE PARTITION FIELDS WITH (days(ts),"
              + " bucket(16, id)).");
    }
  }

  private void addPartitionField() {
    String term = term();
    edit.draft()
        .partitioning()
        .add(term, tokens.accept("AS") ? tokens.name("the field's name") : null);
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
