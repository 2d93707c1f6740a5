package dev.thaw.flink.sql.internal.definition;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.thaw.flink.sql.internal.syntax.Tokens;
import dev.thaw.internal.operation.alter.ColumnPath;
import dev.thaw.schema.Field;
import dev.thaw.schema.Schema;
import dev.thaw.schema.StructType;
import dev.thaw.schema.Type;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** SQL text that refers to the table's fields by id, so that it follows their renaming. */
record StoredExpression(List<Part> parts) {
  private static final String NAME = "`(?:[^`]|``)*+`";
  private static final Pattern NAMES = Pattern.compile(NAME);
  // Flink stores an expression with every name in back-quotes. A name before "(" is a function's.
  private static final Pattern TOKENS =
      Pattern.compile("'(?:[^']|'')*+'|(" + NAME + "(?:\\." + NAME + ")*+)(\\s*\\()?");

  /** Exactly one of: plain text, a field of the table, a computed or metadata column. */
  @JsonInclude(JsonInclude.Include.NON_NULL)
  record Part(@Nullable String text, @Nullable Integer field, @Nullable String column) {}

  StoredExpression {
    parts = List.copyOf(parts);
  }

  static StoredExpression parse(String sql, Schema schema, Set<String> virtualColumns) {
    List<Part> parts = new ArrayList<>();
    int done = 0;
    for (Matcher token = TOKENS.matcher(sql); token.find(); ) {
      if (token.group(1) == null || token.group(2) != null) {
        continue;
      }
      Part reference = null;
      int end = done;
      Type parent = schema.struct();
      for (Matcher names = NAMES.matcher(sql).region(token.start(), token.end()); names.find(); ) {
        String name = Tokens.unquote(names.group());
        if (parent instanceof StructType struct && struct.indexOf(name) >= 0) {
          Field field = struct.field(struct.indexOf(name));
          reference = new Part(null, field.id(), null);
          parent = field.type();
          end = names.end();
          continue;
        } else if (reference == null && virtualColumns.contains(name)) {
          reference = new Part(null, null, name);
          end = names.end();
        }
        break;
      }
      // After a dot, as in items[1].price, the name is not a column's.
      if (reference != null && !sql.startsWith(".", token.start() - 1)) {
        parts.add(new Part(sql.substring(done, token.start()), null, null));
        parts.add(reference);
        done = end;
      }
    }
    parts.add(new Part(sql.substring(done), null, null));
    parts.removeIf(part -> "".equals(part.text()));
    return new StoredExpression(parts);
  }

  /** The text with the current names. Empty if a column that it uses is gone. */
  Optional<String> render(Schema schema, Set<String> virtualColumns) {
    StringBuilder sql = new StringBuilder();
    for (Part part : parts) {
      if (part.field() != null) {
        List<Field> path = schema.pathTo(part.field());
        if (path.isEmpty()) {
          return Optional.empty();
        }
        sql.append(Tokens.quotedPath(path.stream().map(Field::name).toList()));
      } else if (part.column() != null) {
        if (!virtualColumns.contains(part.column())) {
          return Optional.empty();
        }
        sql.append(Tokens.quotedName(part.column()));
      } else {
        sql.append(part.text());
      }
    }
    return Optional.of(sql.toString());
  }

  /** Follows the renaming of a computed or metadata column. */
  StoredExpression renaming(String column, String newName) {
    return new StoredExpression(
        parts.stream()
            .map(part -> column.equals(part.column()) ? new Part(null, null, newName) : part)
            .toList());
  }

  /** The former name of the first column that it uses and that is gone. */
  Optional<String> firstMissing(Schema before, Schema now, Set<String> virtualColumns) {
    return parts.stream()
        .filter(part -> new StoredExpression(List.of(part)).render(now, virtualColumns).isEmpty())
        .map(
            part ->
                part.field() != null ? before.nameOf(part.field()) : String.valueOf(part.column()))
        .findFirst();
  }

  /** Whether it may reach a nested field by name and not by id, as in {@code items[1].price}. */
  boolean usesByName(ColumnPath nested) {
    String name = "." + Tokens.quotedName(nested.field().name());
    return nested.parent() != null
        && parts.stream().anyMatch(part -> part.text() != null && part.text().contains(name))
        && parts.stream()
            .anyMatch(
                part ->
                    part.column() != null
                        || (part.field() != null && nested.isWithin(part.field())));
  }
}
