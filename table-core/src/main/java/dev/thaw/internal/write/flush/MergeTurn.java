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
 * Keeps a slow commit from starving. After each conflict a commit merges its changes again, and a
 * faster job could win every race. So the slow commit stores a claim in a table property, and other
 * merging commits wait until it has committed or the claim runs out. Rows are right without it.
 */
final class MergeTurn {
  private static final String PREFIX = "thaw.merge-turn.";
  private static final int SLOW_ATTEMPTS_BEFORE_CLAIM = 2;
  private static final long SLOW_MILLIS = 50;
  private static final long SPARE_MILLIS = 5_000;
  private static final long LONGEST_CLAIM_MILLIS = 300_000;
  private static final Pattern CLAIM = Pattern.compile("(\\d{1,9}) ms for .*");

  private final TableHandle table;
  private final String property;
  private final String id = UniqueIds.next().toString();
  private int slowAttempts;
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
    if (millis >= SLOW_MILLIS) {
      slowAttempts++;
      lastMergeMillis = millis;
    }
  }

  /** See {@link MetadataChange#waitsAt}. */
  boolean waitsAt(TableMetadata base) {
    String claim = base.properties().get(property);
    if (claim != null && !claim.endsWith(id) && isUnexpired(claim)) {
      pause(10 * base.properties().get(TableProperty.MIN_RETRY_WAIT));
      return true;
    } else if (slowAttempts < SLOW_ATTEMPTS_BEFORE_CLAIM || (claim != null && claim.endsWith(id))) {
      return false;
    }
    String own =
        Math.min(LONGEST_CLAIM_MILLIS, SPARE_MILLIS + 3 * lastMergeMillis) + " ms for " + id;
    try {
      CommitLoop.commit(
          table,
          now ->
              Objects.equals(now.properties().get(property), claim)
                  ? now.withProperty(property, own)
                  : now);
    } catch (CommitUnknownException e) {
      // Only the claim is in doubt, not the flush. The next attempt sees whether it was stored.
      slowAttempts = 0;
    }
    return true;
  }

  private boolean isUnexpired(String claim) {
    if (!claim.equals(awaited)) {
      awaited = claim;
      awaitedSince = table.nowMillis();
    }
    Matcher parts = CLAIM.matcher(claim);
    return parts.matches()
        && table.nowMillis() - awaitedSince
            < Math.min(LONGEST_CLAIM_MILLIS, Long.parseLong(parts.group(1)));
  }

  private static void pause(long millis) {
    try {
      Thread.sleep(Math.min(millis, SPARE_MILLIS));
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new CommitConflictException("The commit was interrupted while it waited for its turn.");
    }
  }

  /** Removes the claim. By now it is this commit's own, or has run out. */
  TableMetadata released(TableMetadata next) {
    if (next.properties().get(property) == null) {
      return next;
    }
    Map<String, String> properties = new LinkedHashMap<>(next.properties().values());
    properties.remove(property);
    return next.withProperties(properties);
  }
}
