package dev.thaw.internal.write.order;

import com.fasterxml.jackson.databind.JsonNode;
import dev.thaw.error.InvalidInputException;
import dev.thaw.error.NotFoundException;
import dev.thaw.error.UnsupportedFeatureException;
import dev.thaw.internal.snapshot.metadata.Layout;
import dev.thaw.partition.PartitionField;
import dev.thaw.partition.PartitionSpec;
import dev.thaw.partition.Transform;
import dev.thaw.schema.Field;
import dev.thaw.schema.Schema;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * How rewritten rows are ordered.
 *
 * @param interleaved whether the terms form a Z-order, which gives each the same weight
 * @param id the table's id for this order, if it is the table's
 */
public record SortOrder(List<Term> terms, boolean interleaved, @Nullable Integer id)
    implements Serializable {
  /** One column, or a transform of it. */
  public record Term(int fieldId, Transform transform, boolean descending, boolean nullsFirst)
      implements Serializable {}

  private static final Pattern TERM =
      Pattern.compile("(?is)(.+?)(?:\\s+(asc|desc))?(?:\\s+nulls\\s+(first|last))?");
  private static final Pattern Z_ORDER = Pattern.compile("(?is)zorder\\s*\\((.*)\\)");

  /** The table's own order, or null if it has none. */
  public static @Nullable SortOrder ofTable(Layout layout) {
    int id = layout.json().path("default-sort-order-id").asInt(0);
    List<Term> terms = new ArrayList<>();
    for (JsonNode order : layout.json().path("sort-orders")) {
      if (order.path("order-id").asInt() == id) {
        order.path("fields").forEach(field -> terms.add(termOf(field, layout.schema())));
      }
    }
    return terms.isEmpty() ? null : new SortOrder(terms, false, id);
  }

  private static Term termOf(JsonNode json, Schema schema) {
    Transform transform = Transform.named(json.path("transform").asText());
    Field source = schema.findField(json.path("source-id").asInt(-1)).orElse(null);
    if (source == null
        || transform.kind() == Transform.Kind.UNKNOWN
        || !transform.accepts(source.type())) {
      throw new UnsupportedFeatureException(
          "Its sort order has the field "
              + json
              + ", which Thaw cannot sort by. Give a sort order explicitly.");
    }
    return new Term(
        source.id(),
        transform,
        json.path("direction").asText().equalsIgnoreCase("desc"),
        json.path("null-order").asText().equalsIgnoreCase("nulls-first"));
  }

  /** Reads text such as {@code days(ts), id DESC NULLS LAST} or {@code zorder(x, y)}. */
  public static SortOrder parse(Schema schema, String text) {
    List<String> parts = split(text);
    Matcher zOrder = Z_ORDER.matcher(parts.get(0));
    boolean interleaved = parts.size() == 1 && zOrder.matches();
    try {
      return new SortOrder(
          (interleaved ? split(zOrder.group(1)) : parts)
              .stream().map(part -> termOf(part, schema)).toList(),
          interleaved,
          null);
    } catch (InvalidInputException | NotFoundException e) {
      throw new InvalidInputException(
          ("Cannot sort by '%s'. Give a list of primitive columns or partition transforms, each"
                  + " with an optional ASC or DESC and NULLS FIRST or NULLS LAST, or else"
                  + " zorder(a, b). The columns are %s.")
              .formatted(text, schema.struct().names()),
          e);
    }
  }

  private static Term termOf(String text, Schema schema) {
    Matcher term = TERM.matcher(text);
    if (!term.matches()) {
      throw new InvalidInputException("A column is missing.");
    }
    PartitionField field = PartitionSpec.parse(schema, term.group(1)).fields().get(0);
    boolean descending = "desc".equalsIgnoreCase(term.group(2));
    return new Term(
        field.sourceId(),
        field.transform(),
        descending,
        term.group(3) == null ? !descending : term.group(3).equalsIgnoreCase("first"));
  }

  /** Splits at the commas outside parentheses and back-quotes. */
  private static List<String> split(String text) {
    List<String> parts = new ArrayList<>();
    int start = 0;
    int depth = 0;
    boolean quoted = false;
    for (int i = 0; i < text.length(); i++) {
      char next = text.charAt(i);
      quoted ^= next == '`';
      depth += quoted ? 0 : next == '(' ? 1 : next == ')' ? -1 : 0;
      if (next == ',' && depth == 0 && !quoted) {
        parts.add(text.substring(start, i).strip());
        start = i + 1;
      }
    }
    parts.add(text.substring(start).strip());
    return parts;
  }
}
