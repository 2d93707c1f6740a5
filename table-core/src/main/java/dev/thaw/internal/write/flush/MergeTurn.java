package dev.thaw.internal.write.flush;

import dev.thaw.error.CommitConflictException;
import dev.thaw.error.CommitUnknownException;
import dev.thaw.internal.base.option.TableProperty;
import dev.thaw.internal.base.path.UniqueIds;
import dev.thaw.internal.snapshot.commit.CommitLoop;
import dev.thaw.internal.snapshot.metadata.TableMetadata;
import dev.thaw.internal.snapshot.store.TableHandle;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Lets a commit that is slow to merge again take its turn. Otherwise a job that commits more often
 * than that takes would come first every time. The slow commit notes a claim in a table property,
 * and other merging commits wait until it is through or its time is up. No row depends on the
 * claim.
 */
final class MergeTurn {
  private static final String PREFIX = "thaw.merge-turn.";
  private static final int LOSSES_BEFORE_CLAIM = 2;
  private static final long SHORTEST_WORTH_CLAIMING_MILLIS = 50;
  private static final long SPARE_MILLIS = 5_000;
  private static final long LONGEST_MILLIS = 300_000;
  private static final Pattern CLAIM = Pattern.compile("(\\d{1,9}) ms for .*");

  private final TableHandle table;
  private final String property;
  private final String id = UniqueIds.next().toString();
  private int merges;
  private long lastMergeMillis;
  // Another commit's claim, and when this one first saw it. Two machines' clocks may differ.
  private @Nullable String awaited;
  private long awaitedSince;

  MergeTurn(TableHandle table, String branch) {
    this.table = table;
    this.property = PREFIX + branch;
  }

  /** Notes how long an attempt has spent on merging again, if it had to. */
  void attemptMergedIn(long millis) {
    if (millis >= SHORTEST_WORTH_CLAIMING_MILLIS) {
      merges++;
      lastMergeMillis = millis;
    }
  }

  /** See {@link MetadataChange#waitsAt}. */
  boolean waitsAt(TableMetadata base) {
    String claim = base.properties().get(property);
    if (claim != null && !claim.endsWith(id) && isRunning(claim)) {
      pause(10 * base.properties().get(TableProperty.MIN_RETRY_WAIT));
      return true;
    } else if (merges < LOSSES_BEFORE_CLAIM || (claim != null && claim.endsWith(id))) {
      return false;
    }
    String own = Math.min(LONGEST_MILLIS, SPARE_MILLIS + 3 * lastMergeMillis) + " ms for " + id;
    try {
      CommitLoop.commit(
          table,
          now ->
              Objects.equals(now.properties().get(property), claim)
                  ? now.withProperty(property, own)
                  : now);
    } catch (CommitUnknownException e) {
      // The flush itself is certainly not committed, and the next look shows whether the claim is.
      merges = 0;
    }
    return true;
  }

  private boolean isRunning(String claim) {
    if (!claim.equals(awaited)) {
      awaited = claim;
      awaitedSince = table.nowMillis();
    }
    Matcher parts = CLAIM.matcher(claim);
    return parts.matches()
        && table.nowMillis() - awaitedSince
            < Math.min(LONGEST_MILLIS, Long.parseLong(parts.group(1)));
  }

  private static void pause(long millis) {
    try {
      Thread.sleep(Math.min(millis, SPARE_MILLIS));
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new CommitConflictException("The commit was interrupted while it waited for its turn.");
    }
  }

  /** The table without a claim, which is this commit's own or has run out. */
  TableMetadata released(TableMetadata next) {
    if (next.properties().get(property) == null) {
      return next;
    }
    Map<String, String> properties = new LinkedHashMap<>(next.properties().values());
    properties.remove(property);
    return next.withProperties(properties);
  }
}
