package dev.thaw.flink.sql.internal.connector;

import dev.thaw.error.InvalidInputException;
import dev.thaw.filter.Filter;
import dev.thaw.flink.sink.internal.setup.WriteOptions;
import dev.thaw.internal.condition.Condition;
import dev.thaw.internal.edit.Replaced;
import dev.thaw.internal.write.WritePlan;
import dev.thaw.partition.Transform;
import dev.thaw.schema.Field;
import java.math.BigDecimal;
import java.time.DateTimeException;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneId;
import java.util.List;
import java.util.Map;

/** Works out which rows an INSERT OVERWRITE replaces. */
final class Overwrites {
  private Overwrites() {}

  static Replaced replaced(
      WritePlan plan, Map<String, String> partition, Map<String, String> options, ZoneId zone) {
    // A clause that names one whole partition empties it even if no row comes.
    boolean namesOnePartition =
        plan.spec().fields().stream()
                .filter(field -> field.transform().kind() != Transform.Kind.VOID)
                .count()
            == partition.size();
    if (!namesOnePartition
        && !"static".equalsIgnoreCase(options.get(WriteOptions.OVERWRITE_MODE.key()))) {
      return new Replaced.Partitions();
    }
    List<Filter> equal =
        partition.entrySet().stream()
            .map(
                entry ->
                    Filter.equal(
                        entry.getKey(),
                        parse(plan.schema().field(entry.getKey()), entry.getValue(), zone)))
            .toList();
    return new Replaced.Passing(Condition.bind(new Filter.And(equal), plan.schema()));
  }

  private static Object parse(Field column, String text, ZoneId zone) {
    try {
      return switch (column.type().kind()) {
        case STRING -> text;
        case INT -> Integer.valueOf(text);
        case LONG -> Long.valueOf(text);
        case DECIMAL -> new BigDecimal(text);
        case BOOLEAN ->
            Map.of("true", true, "false", false).entrySet().stream()
                .filter(word -> word.getKey().equalsIgnoreCase(text))
                .findAny()
                .orElseThrow(IllegalArgumentException::new)
                .getValue();
        case DATE -> LocalDate.parse(text);
        case TIME -> LocalTime.parse(text);
        case TIMESTAMP, TIMESTAMP_NS -> LocalDateTime.parse(text.replace(' ', 'T'));
        case TIMESTAMPTZ, TIMESTAMPTZ_NS ->
            LocalDateTime.parse(text.replace(' ', 'T')).atZone(zone).toInstant();
        default -> throw new IllegalArgumentException();
      };
    } catch (IllegalArgumentException | DateTimeException e) {
      throw new InvalidInputException(
          "The PARTITION clause gives '"
              + text
              + "' for the "
              + column.type()
              + " column '"
              + column.name()
              + "', which names no partition. Correct it, or leave the clause out and select the"
              + " value.",
          e);
    }
  }
}
