package dev.thaw.flink.sql.internal.procedure;

import dev.thaw.error.InvalidInputException;
import dev.thaw.error.NotFoundException;
import dev.thaw.table.NewRef;
import dev.thaw.table.Table;
import org.jspecify.annotations.Nullable;

/** The arguments that the procedures for tags and for branches share. */
final class RefArguments {
  private RefArguments() {}

  static NewRef apply(NewRef ref, @Nullable Long snapshotId, @Nullable String maxRefAge) {
    if (snapshotId != null) {
      ref.at(snapshotId);
    }
    return maxRefAge == null ? ref : ref.maxRefAge(Arguments.duration("max_ref_age", maxRefAge));
  }

  /** Returns the ref's snapshot id. */
  static long create(NewRef ref, @Nullable Boolean ifNotExists, @Nullable Boolean orReplace) {
    boolean keep = Boolean.TRUE.equals(ifNotExists);
    boolean replace = Boolean.TRUE.equals(orReplace);
    if (keep && replace) {
      throw new InvalidInputException(
          "'if_not_exists' and 'or_replace' contradict each other. Give one of them.");
    }
    return (keep ? ref.createIfMissing() : replace ? ref.createOrReplace() : ref.create()).id();
  }

  static void checkDropped(boolean dropped, @Nullable Boolean ifExists, Table table, String what) {
    if (!dropped && !Boolean.TRUE.equals(ifExists)) {
      throw new NotFoundException(
              "There is no " + what + ". The table's $refs table lists its tags and branches.")
          .inTable(table.name());
    }
  }
}
