package dev.thaw.flink.sql.internal.filter;

import dev.thaw.filter.Filter;
import dev.thaw.schema.Type;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.zone.ZoneOffsetTransition;

/**
 * Converts comparisons of {@code CAST(column AS DATE)} to ranges of the timestamp column.
 *
 * @param zone the session's time zone, which gives the date of a timestamp with a zone
 */
record DateOfColumn(String column, Type type, ZoneId zone) {
  Filter compare(Relation relation, LocalDate day) {
    return switch (relation) {
      case GREATER_OR_EQUAL -> from(day);
      case GREATER -> from(day.plusDays(1));
      case LESS -> before(day);
      case LESS_OR_EQUAL -> before(day.plusDays(1));
      case EQUAL -> from(day).and(before(day.plusDays(1)));
      case NOT_EQUAL -> before(day).or(from(day.plusDays(1)));
    };
  }

  private Filter from(LocalDate day) {
    return split(day, true);
  }

  private Filter before(LocalDate day) {
    return split(day, false);
  }

  /**
   * Matches the timestamps from the start of a day on, or those before it. It avoids negation where
   * it can, because a negated filter prunes no partitions.
   */
  private Filter split(LocalDate day, boolean later) {
    Relation relation = later ? Relation.GREATER_OR_EQUAL : Relation.LESS;
    LocalDateTime midnight = day.atStartOfDay();
    if (type.kind() == Type.Kind.TIMESTAMP || type.kind() == Type.Kind.TIMESTAMP_NS) {
      return relation.to(column, midnight);
    }
    ZoneOffsetTransition change = zone.getRules().getTransition(midnight);
    if (change == null || change.isGap()) {
      return relation.to(column, day.atStartOfDay(zone).toInstant());
    }
    // The clocks went back to midnight or across it, so the day began twice.
    Filter onOrAfter =
        Filter.greaterOrEqual(column, midnight.toInstant(change.getOffsetBefore()))
            .and(Filter.less(column, change.getInstant()))
            .or(Filter.greaterOrEqual(column, midnight.toInstant(change.getOffsetAfter())));
    return later ? onOrAfter : onOrAfter.negate();
  }
}
