package dev.thaw.internal.operation.edit;

import static java.util.Objects.requireNonNull;

import dev.thaw.error.InvalidInputException;
import dev.thaw.internal.data.value.TimePartitions;
import dev.thaw.internal.data.value.TimeUnits;
import dev.thaw.internal.data.value.Transforms;
import dev.thaw.internal.write.files.WritePlan;
import dev.thaw.partition.PartitionField;
import dev.thaw.partition.Transform;
import dev.thaw.schema.Type;
import dev.thaw.schema.Types;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.zone.ZoneRules;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Refuses an overwrite of time partitions that are not the hours, days, months or years of the
 * user's time zone. Iceberg partitions a timestamp with a zone by UTC, so one day in Berlin spans
 * two partitions, and shares each with a neighbouring day.
 */
record ZoneCheck(WritePlan plan, ZoneId zone) {
  private static final int SECONDS_PER_HOUR = 3600;

  /** Before any row is written: checks each offset that the zone has now or will have. */
  void checkOffsetsFrom(Instant now) {
    ZoneRules rules = zone.getRules();
    List<ZoneOffset> offsets = new ArrayList<>(List.of(rules.getOffset(now)));
    rules.getTransitions().stream()
        .filter(transition -> transition.getInstant().isAfter(now))
        .forEach(transition -> offsets.add(transition.getOffsetAfter()));
    rules.getTransitionRules().forEach(rule -> offsets.add(rule.getOffsetAfter()));

    for (PartitionField field : plan.spec().fields()) {
      if (dependsOnZone(field)) {
        offsets.forEach(offset -> check(field, offset, now));
      }
    }
  }

  /** Checks the partitions that got rows, since the zone may have had another offset then. */
  void checkPartitions(Set<List<@Nullable Object>> partitions) {
    for (int i = 0; i < plan.spec().fields().size(); i++) {
      PartitionField field = plan.spec().fields().get(i);
      if (!dependsOnZone(field)) {
        continue;
      }
      for (List<@Nullable Object> values : partitions) {
        if (values.get(i) instanceof Long partition) {
          Instant start = TimePartitions.start(field.transform(), partition);
          Instant end = TimePartitions.start(field.transform(), partition + 1);
          check(field, zone.getRules().getOffset(start), start);
          check(field, zone.getRules().getOffset(end), start);
        }
      }
    }
  }

  private boolean dependsOnZone(PartitionField field) {
    if (!TimePartitions.isByTime(field.transform())) {
      return false;
    }
    Type.Kind kind = plan.schema().findField(field.sourceId()).orElseThrow().type().kind();
    // If the column is also an identity field, that decides the partition in any zone.
    return (kind == Type.Kind.TIMESTAMPTZ || kind == Type.Kind.TIMESTAMPTZ_NS)
        && plan.spec().fields().stream()
            .noneMatch(
                other ->
                    other.sourceId() == field.sourceId()
                        && other.transform().kind() == Transform.Kind.IDENTITY);
  }

  private void check(PartitionField field, ZoneOffset offset, Instant example) {
    boolean hourly = field.transform().kind() == Transform.Kind.HOUR;
    if ((hourly ? offset.getTotalSeconds() % SECONDS_PER_HOUR : offset.getTotalSeconds()) == 0) {
      return;
    }
    String column = plan.schema().nameOf(field.sourceId());
    String units = field.transform() + "s";
    String filter = filterFor(field, example.atZone(zone).toLocalDateTime()).replace("'", "''");
    throw new InvalidInputException(
        String.format(
            "Column '%1$s' is partitioned by %2$s in UTC, which are not the %2$s of the session's"
                + " time zone %3$s. Replacing the partitions that get rows would also delete rows"
                + " of the neighbouring %2$s. Nothing was changed. Say which rows to replace, with"
                + " a hint after the table's name such as /*+ OPTIONS('overwrite-filter'='%4$s')"
                + " */. To replace whole %2$s of UTC, SET 'table.local-time-zone'='UTC'.",
            column, units, zone, filter));
  }

  /** A filter for the local hour, day, month or year around a time. */
  private String filterFor(PartitionField field, LocalDateTime time) {
    String column =
        plan.schema().pathTo(field.sourceId()).stream()
            .map(step -> "`" + step.name().replace("`", "``") + "`")
            .collect(Collectors.joining("."));
    Transform transform = field.transform();
    if (transform.kind() == Transform.Kind.DAY) {
      return "CAST(" + column + " AS DATE) = DATE '" + time.toLocalDate() + "'";
    }
    long period =
        (Long)
            requireNonNull(
                Transforms.apply(
                    transform,
                    Types.TIMESTAMP,
                    TimeUnits.toUnits(Types.TIMESTAMP, time.toEpochSecond(ZoneOffset.UTC), 0)));
    DateTimeFormatter format =
        DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm:ss", Locale.ROOT).withZone(ZoneOffset.UTC);
    return String.format(
        "%1$s >= TIMESTAMP '%2$s' AND %1$s < TIMESTAMP '%3$s'",
        column,
        format.format(TimePartitions.start(transform, period)),
        format.format(TimePartitions.start(transform, period + 1)));
  }
}
