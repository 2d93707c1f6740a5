package dev.thaw.flink.sql.internal.procedure;

import dev.thaw.error.InvalidInputException;
import dev.thaw.table.NewRef;
import java.util.Map;
import org.apache.flink.table.procedures.Procedure;
import org.jspecify.annotations.Nullable;

/** Tags, branches, rollback and publishing. */
final class HistoryProcedures {
  private HistoryProcedures() {}

  static Map<String, Procedure> of(Tables tables) {
    return Map.of("create_tag", new CreateTag(tables));
  }

  /** Applies the arguments that tags and branches share. Returns the ref's snapshot id. */
  static long create(
      NewRef ref,
      @Nullable Long snapshotId,
      @Nullable String maxRefAge,
      @Nullable Boolean ifNotExists,
      @Nullable Boolean orReplace) {
    if (snapshotId != null) {
      ref.at(snapshotId);
    }
    if (maxRefAge != null) {
      ref.maxRefAge(Arguments.duration("max_ref_age", maxRefAge));
    }
    boolean keep = Boolean.TRUE.equals(ifNotExists);
    boolean replace = Boolean.TRUE.equals(orReplace);
    if (keep && replace) {
      throw new InvalidInputException(
          "'if_not_exists' and 'or_replace' contradict each other. Give one of them.");
    }
    return (keep ? ref.createIfMissing() : replace ? ref.createOrReplace() : ref.create()).id();
  }
}
