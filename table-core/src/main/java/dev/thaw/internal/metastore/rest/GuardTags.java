package dev.thaw.internal.metastore.rest;

import dev.thaw.internal.snapshot.metadata.History;
import dev.thaw.internal.snapshot.metadata.StoredRef;
import dev.thaw.internal.snapshot.metadata.StoredSnapshot;
import java.time.Duration;
import java.util.Collections;
import java.util.Map;
import java.util.UUID;

/**
 * Makes a commit to a REST catalog a true compare-and-swap among Thaw's writers.
 *
 * <p>A server applies updates to its own newest metadata, and a client can only require that named
 * refs and a few ids are as it saw them. New properties, staged snapshots, new refs and expiry
 * would all go unnoticed. So every commit states every requirement it can, and changes something
 * that any concurrent commit requires: it either advances {@code main} or replaces two tags. One
 * tag gets a new name each time, which distinguishes two such commits. The other has a fixed name,
 * so that a commit can require it to be absent.
 */
final class GuardTags {
  static final String FIXED = "thaw-guard";

  /** Longer than any request takes. After that, any engine's expiry may remove the tags. */
  private static final Duration LIFE = Duration.ofHours(1);

  private GuardTags() {}

  static boolean isGuard(String ref) {
    return ref.equals(FIXED) || ref.startsWith(FIXED + "-");
  }

  /**
   * The tags that the table has after a commit. There are none while it has no snapshot to put them
   * on.
   */
  static Map<String, StoredRef> after(History base, History next) {
    StoredSnapshot main = next.current();
    if (next.snapshots().isEmpty() || (main != null && base.find(main.id()) == null)) {
      return Map.of();
    }
    StoredSnapshot target =
        main != null
            ? main
            : Collections.max(next.snapshots().values(), StoredSnapshot.COMMIT_ORDER);
    // A ref's age counts from its snapshot's time.
    long age = Math.max(0, System.currentTimeMillis() - target.timestampMillis()) + LIFE.toMillis();
    StoredRef tag = StoredRef.tag(target.id(), age);
    return Map.of(FIXED, tag, FIXED + "-" + UUID.randomUUID(), tag);
  }
}
