package dev.thaw.flink.sql.internal.sink;

import dev.thaw.error.InvalidInputException;
import dev.thaw.filter.Filter;
import dev.thaw.flink.common.internal.OptionValues;
import dev.thaw.flink.sink.internal.setup.WriteOptions;
import dev.thaw.flink.sql.internal.filter.Literals;
import dev.thaw.flink.sql.internal.filter.WhereParser;
import dev.thaw.flink.sql.internal.option.TableOptions;
import dev.thaw.internal.data.condition.Condition;
import dev.thaw.internal.operation.edit.OverwriteScope;
import dev.thaw.internal.write.files.WritePlan;
import dev.thaw.partition.PartitionSpec;
import dev.thaw.partition.Transform;
import dev.thaw.schema.Field;
import dev.thaw.schema.Types;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Works out which rows an INSERT OVERWRITE replaces. */
final class Overwrites {
  private Overwrites() {}

  static OverwriteScope replaced(
      WritePlan plan, Map<String, String> partition, Map<String, String> options, ZoneId zone) {
    String filter = options.get(WriteOptions.OVERWRITE_FILTER.key());
    if (filter != null) {
      checkFilterStandsAlone(plan, partition, options);
      return new OverwriteScope.Passing(
          Condition.bind(WhereParser.parseExactly(filter, plan.schema(), zone), plan.schema()),
          true);
    } else if (!namesOnePartition(plan.spec(), partition)
        && !new OptionValues(options).get(WriteOptions.OVERWRITE_MODE).equalsIgnoreCase("static")) {
      return OverwriteScope.Partitions.checked(plan, zone);
    }

    List<Filter> equal = new ArrayList<>();
    partition.forEach(
        (column, text) ->
            equal.add(Filter.equal(column, parse(plan.schema().field(column), text, zone))));
    return new OverwriteScope.Passing(Condition.bind(new Filter.And(equal), plan.schema()));
  }

  /**
   * A PARTITION clause that names one partition empties it even if there are no new rows. A clause
   * cannot name a bucket, so it means all of its partition's buckets.
   */
  private static boolean namesOnePartition(PartitionSpec spec, Map<String, String> partition) {
    return spec.fields().stream()
            .map(field -> field.transform().kind())
            .filter(kind -> kind != Transform.Kind.VOID)
            .filter(kind -> kind != Transform.Kind.BUCKET || partition.isEmpty())
            .count()
        == partition.size();
  }

  private static void checkFilterStandsAlone(
      WritePlan plan, Map<String, String> partition, Map<String, String> options) {
    String mode = WriteOptions.OVERWRITE_MODE.key();
    if (plan.properties().get(WriteOptions.OVERWRITE_FILTER.key()) != null) {
      throw TableOptions.storedOverwriteFilter();
    } else if (!partition.isEmpty()) {
      throw new InvalidInputException(
          "Both 'overwrite-filter' and a PARTITION clause say which rows to replace. Move the"
              + " clause's conditions into the filter, and its values into the query.");
    } else if (options.containsKey(mode)
        && !options.get(mode).equals(plan.properties().get(mode))) {
      // The table's own mode is only a default, and the filter overrides it.
      throw new InvalidInputException(
          "Both 'overwrite-filter' and 'overwrite-mode' say which rows to replace. Leave one of"
              + " them out.");
    }
  }

  private static Object parse(Field column, String text, ZoneId zone) {
    // Flink would put the text's own bytes into the rows of a UUID column.
    if (column.type().equals(Types.UUID)) {
      throw new InvalidInputException(
          "A PARTITION clause cannot give the UUID column '%s'. Select its value instead."
              .formatted(column.name()));
    }
    return Literals.exactly("string", text, column, zone);
  }
}
