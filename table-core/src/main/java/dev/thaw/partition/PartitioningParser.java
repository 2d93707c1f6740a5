package dev.thaw.partition;

import dev.thaw.error.InvalidInputException;
import dev.thaw.schema.Field;
import dev.thaw.schema.Schema;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Parses the {@code partitioning} option. It is not SQL: a name such as a-b needs no quotes. */
final class PartitioningParser {
  private static final Pattern TOKEN = Pattern.compile("\\s*(?:`((?:[^`]|``)++)`|([^\\s,()`]+))");

  private record Token(String text, boolean quoted) {
    boolean isNumber() {
      return !quoted && text.matches("-?\\d+");
    }
  }

  private final Schema schema;
  private final String text;
  private final List<PartitionField> fields = new ArrayList<>();
  private int position;

  PartitioningParser(Schema schema, String text) {
    this.schema = schema;
    this.text = text;
  }

  List<PartitionField> fields() {
    if (!text.isBlank()) {
      do {
        term();
      } while (accept(','));
    }
    if (!text.substring(position).isBlank()) {
      throw invalid("a comma is missing before '" + text.substring(position).strip() + "'");
    }
    return fields;
  }

  private void term() {
    Token head = token();
    if (!accept('(')) {
      add(Transform.named("identity"), head.text());
      return;
    }
    String function = head.text().toLowerCase(Locale.ROOT).replaceFirst("s$", "");
    Token column = token();
    if (accept(',')) {
      Token second = token();
      function += "[" + (column.isNumber() ? column : second).text() + "]";
      column = column.isNumber() ? second : column;
    }
    if (!accept(')')) {
      throw invalid("a closing parenthesis is missing");
    }
    Transform transform = Transform.named(function);
    if (transform.kind() == Transform.Kind.UNKNOWN) {
      throw invalid("'" + head.text() + "' with these arguments is no transform");
    }
    add(transform, column.text());
  }

  private void add(Transform transform, String column) {
    Field source = schema.field(column);
    if (!transform.accepts(source.type())) {
      throw invalid(
          transform + " does not apply to column '" + column + "' of type " + source.type());
    }
    for (PartitionField earlier : fields) {
      if (earlier.sourceId() == source.id() && earlier.transform().equals(transform)) {
        throw invalid("column '" + column + "' is already partitioned by " + earlier.transform());
      }
    }
    fields.add(
        new PartitionField(
            PartitionSpec.FIRST_FIELD_ID + fields.size(),
            name(transform, column),
            source.id(),
            transform));
  }

  /** Iceberg's name for the field, made unique among columns and partition fields. */
  private String name(Transform transform, String column) {
    if (transform.kind() == Transform.Kind.IDENTITY) {
      return column;
    }
    String stem =
        column
            + switch (transform.kind()) {
              case TRUNCATE -> "_trunc";
              case VOID -> "_null";
              default -> "_" + transform.kind().name().toLowerCase(Locale.ROOT);
            };
    Set<String> taken = new HashSet<>(schema.struct().names());
    fields.forEach(field -> taken.add(field.name()));
    String name = stem;
    for (int suffix = 2; taken.contains(name); suffix++) {
      name = stem + "_" + suffix;
    }
    return name;
  }

  private Token token() {
    Matcher match = TOKEN.matcher(text).region(position, text.length());
    if (!match.lookingAt()) {
      throw invalid("a name is missing at position " + (position + 1));
    }
    position = match.end();
    boolean quoted = match.group(1) != null;
    String name = quoted ? match.group(1).replace("``", "`") : match.group(2);
    // Each part of a dotted name may have its own quotes.
    boolean goesOn =
        quoted
            ? text.startsWith(".", position)
            : name.endsWith(".") && text.startsWith("`", position);
    return goesOn ? new Token(name + token().text(), true) : new Token(name, quoted);
  }

  private boolean accept(char symbol) {
    while (position < text.length() && Character.isWhitespace(text.charAt(position))) {
      position++;
    }
    boolean found = position < text.length() && text.charAt(position) == symbol;
    position += found ? 1 : 0;
    return found;
  }

  private InvalidInputException invalid(String problem) {
    return new InvalidInputException(
        "Cannot partition by '"
            + text
            + "': "
            + problem
            + ". Give a list of columns, years(c), months(c), days(c), hours(c), bucket(n, c) or"
            + " truncate(n, c), with n above 0.");
  }
}
