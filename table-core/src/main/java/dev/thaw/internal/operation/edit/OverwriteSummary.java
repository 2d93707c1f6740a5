package dev.thaw.internal.operation.edit;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.thaw.filter.Filter.Operator;
import dev.thaw.internal.base.json.Json;
import dev.thaw.internal.data.condition.ColumnPredicate;
import dev.thaw.internal.data.condition.Condition;
import dev.thaw.internal.data.condition.ConditionJson;
import dev.thaw.internal.snapshot.metadata.StoredSnapshot;
import dev.thaw.schema.Field;
import dev.thaw.schema.Schema;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Records in a snapshot's summary which rows it overwrote. Its files do not show that: an overwrite
 * of an empty partition looks like an append.
 */
public final class OverwriteSummary {
  // Not Iceberg's "replace-partitions", under which its cherry-pick would skip our delete files.
  private static final String KEY = "thaw.overwrites";
  private static final String PARTITIONS = "partitions";
  private static final String FILTER_KEY = "thaw.overwrite-filter";

  /** Every version of the metadata repeats the summary, so a longer filter is left out. */
  private static final int MAX_FILTER_LENGTH = 16_384;

  private OverwriteSummary() {}

  /**
   * Returns the summary entries. For a filter these hold the equalities that all matching rows
   * satisfy, and the whole filter unless it is too long.
   */
  static Map<String, String> of(StatementKind kind, OverwriteScope replaced) {
    if (replaced instanceof OverwriteScope.Partitions) {
      return Map.of(KEY, PARTITIONS);
    }
    if (kind != StatementKind.OVERWRITE || !(replaced instanceof OverwriteScope.Passing passing)) {
      return Map.of();
    }
    ObjectNode json = Json.object();
    for (ColumnPredicate test : passing.condition().requiredEqualities()) {
      ConditionJson.writeLiterals(test, json.putArray(Integer.toString(test.field().id())));
    }
    String filter = ConditionJson.write(passing.condition()).toString();
    return filter.length() > MAX_FILTER_LENGTH
        ? Map.of(KEY, json.toString())
        : Map.of(KEY, json.toString(), FILTER_KEY, filter);
  }

  /** Whether the snapshot replaced the partitions that its new rows are in. */
  public static boolean replacesPartitions(StoredSnapshot snapshot) {
    return PARTITIONS.equals(snapshot.summary(KEY))
        || "true".equals(snapshot.summary("replace-partitions"));
  }

  /**
   * A condition that matches at least the rows that the snapshot overwrote; null if it used no
   * filter.
   */
  public static @Nullable Condition filterOf(StoredSnapshot snapshot, Schema schema) {
    String mark = snapshot.summary(KEY);
    if (mark == null || mark.equals(PARTITIONS)) {
      return null;
    }
    String filter = snapshot.summary(FILTER_KEY);
    if (filter != null) {
      return ConditionJson.read(Json.parse(filter), schema);
    }
    List<Condition> tests = new ArrayList<>();
    for (Map.Entry<String, JsonNode> entry : Json.parse(mark).properties()) {
      Field field = schema.findField(Integer.parseInt(entry.getKey())).orElse(null);
      tests.add(ConditionJson.readTest(field, Operator.IN, entry.getValue(), false));
    }
    return Condition.allOf(tests);
  }
}
