package dev.thaw.internal.data.condition;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.thaw.filter.Filter;
import dev.thaw.internal.base.json.Json;
import dev.thaw.internal.data.value.Bytes;
import dev.thaw.internal.data.value.Scalars;
import dev.thaw.schema.Field;
import dev.thaw.schema.Schema;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A condition as JSON that stays valid when columns are renamed or widened. */
public final class ConditionJson {
  private static final String ALL = "all";
  private static final String ANY = "any";

  private ConditionJson() {}

  /** Fields are written by id, and literals as the hex of Iceberg's binary form. */
  public static ObjectNode write(Condition condition) {
    ObjectNode json = Json.object();
    if (condition instanceof AndOr junction) {
      ArrayNode parts = json.putArray(junction.all() ? ALL : ANY);
      junction.parts().forEach(part -> parts.add(write(part)));
      return json;
    }
    ColumnPredicate test = (ColumnPredicate) condition;
    json.put("field", test.field().id())
        .put("operator", test.operator().name())
        .put("negated", test.negated());
    writeLiterals(test, json.putArray("values"));
    return json;
  }

  public static void writeLiterals(ColumnPredicate test, ArrayNode values) {
    for (Object literal : test.literals()) {
      values.add(HexFormat.of().formatHex(Scalars.toBinary(test.field().type(), literal).array()));
    }
  }

  /**
   * The result matches at least the rows that the written condition matched. A predicate that no
   * longer fits the schema, such as one on a dropped column, matches every row.
   */
  public static Condition read(JsonNode json, Schema schema) {
    if (json.has(ALL) || json.has(ANY)) {
      List<Condition> parts = new ArrayList<>();
      json.get(json.has(ALL) ? ALL : ANY).forEach(part -> parts.add(read(part, schema)));
      return new AndOr(json.has(ALL), parts);
    }
    Filter.Operator operator = Filter.Operator.valueOf(Json.text(json, "operator"));
    Field field = schema.findField(Json.intValue(json, "field")).orElse(null);
    return readTest(field, operator, Json.array(json, "values"), Json.bool(json, "negated"));
  }

  /** A predicate with the literals of {@link #writeLiterals}. Null stands for a dropped column. */
  public static Condition readTest(
      @Nullable Field field, Filter.Operator operator, JsonNode values, boolean negated) {
    if (field == null) {
      return Condition.always();
    }
    List<Object> literals = new ArrayList<>();
    for (JsonNode value : values) {
      Object literal =
          Scalars.fromBinary(field.type(), Bytes.wrap(HexFormat.of().parseHex(value.asText())));
      if (literal == null) {
        return Condition.always();
      }
      literals.add(literal);
    }
    return new ColumnPredicate(field, operator, literals, negated);
  }
}
