package dev.thaw.internal.snapshot.commit;

import dev.thaw.error.CommitConflictException;
import dev.thaw.error.CommitUnknownException;
import dev.thaw.error.MissingFileException;
import dev.thaw.error.ThawException;
import dev.thaw.internal.base.option.TableProperty;
import dev.thaw.internal.snapshot.metadata.TableMetadata;
import dev.thaw.internal.snapshot.metadata.TableProperties;
import dev.thaw.internal.snapshot.store.MetadataStore;
import dev.thaw.internal.snapshot.store.TableHandle;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Commits every change to a table: it loads the newest metadata, applies the change and swaps the
 * result in. If another writer came first, it waits and tries again.
 */
public final class CommitLoop {
  private static final Logger LOG = LoggerFactory.getLogger(CommitLoop.class);

  private CommitLoop() {}

  /**
   * Returns metadata that holds the change. After any exception but {@link CommitUnknownException},
   * the change is certainly not in the table.
   */
  public static TableMetadata commit(TableHandle table, MetadataChange change) {
    TableMetadata committed = retried(table, change);
    if (!change.leavesRemovalRunning()) {
      table.awaitRemoval();
    }
    if (ExpiryCheck.isDue(table.metadata())) {
      try {
        checkExpiry(table);
      } catch (RuntimeException e) {
        throw new CommitUnknownException(
                "The change was committed, but the check for tags and branches that other engines"
                    + " created meanwhile failed, so no file was deleted. "
                    + e.getMessage(),
                e)
            .inTable(table.name());
      }
    }
    return committed;
  }

  private static void checkExpiry(TableHandle table) {
    ExpiryCheck check = new ExpiryCheck(table);
    retried(table, check);
    check.checkConclusive();
  }

  private static TableMetadata retried(TableHandle table, MetadataChange change) {
    CommitUnknownException unknown = null;
    try {
      for (int attempt = 0; ; attempt++) {
        MetadataStore.Version base = baseFor(table, change);
        while (change.waitsAt(base.metadata())) {
          base = baseFor(table, change);
        }
        try {
          TableMetadata committed = attempt(table, base, change);
          if (committed != null) {
            return committed;
          }
        } catch (CommitUnknownException e) {
          LOG.warn("A commit to {} has an unknown outcome; looking for it", table.name(), e);
          change.keepAttempt();
          unknown = e;
        }
        backOff(base.metadata().properties(), attempt);
      }
    } catch (RuntimeException e) {
      if (unknown != null) {
        unknown.addSuppressed(e);
        throw unknown.inTable(table.name());
      }
      change.abandon();
      throw e instanceof ThawException known ? known.inTable(table.name()) : e;
    }
  }

  private static MetadataStore.Version baseFor(TableHandle table, MetadataChange change) {
    return change instanceof ExpiryCheck ? table.refreshVersion() : checkedVersion(table);
  }

  /** The current version, after any pending {@link ExpiryCheck}, which may restore snapshots. */
  public static MetadataStore.Version checkedVersion(TableHandle table) {
    MetadataStore.Version version = table.refreshVersion();
    while (ExpiryCheck.isDue(version.metadata())) {
      checkExpiry(table);
      version = table.refreshVersion();
    }
    return version;
  }

  /** Returns null after a rejection. */
  @SuppressWarnings("ReferenceEquality") // Returning the base means "nothing to do".
  private static @Nullable TableMetadata attempt(
      TableHandle table, MetadataStore.Version base, MetadataChange change) {
    try {
      TableMetadata next = change.applyTo(base.metadata());
      String damaged =
          change instanceof DroppedDeletes
              ? null
              : DroppedDeletes.branchToRepair(table, base.metadata(), next);
      if (damaged != null) {
        change.discardAttempt();
        retried(table, new DroppedDeletes(table, damaged));
        return attempt(table, baseFor(table, change), change);
      } else if (next == base.metadata() || table.swap(base, next)) {
        return next;
      }
    } catch (CommitUnknownException e) {
      throw e;
    } catch (RuntimeException e) {
      change.discardAttempt();
      // Another engine may have expired the base's files since it was loaded.
      if (!(e instanceof MissingFileException)
          || table.refreshVersion().stamp().equals(base.stamp())) {
        throw e;
      }
      return null;
    }
    change.discardAttempt();
    return null;
  }

  private static void backOff(TableProperties properties, int attempt) {
    if (attempt >= properties.get(TableProperty.COMMIT_RETRIES)) {
      throw new CommitConflictException(
          "Other writers came first in each of "
              + (attempt + 1)
              + " attempts to commit. Try again, or raise the property"
              + " 'commit.retry.num-retries'.");
    }
    double ceiling =
        Math.min(
            (double) properties.get(TableProperty.MAX_RETRY_WAIT),
            properties.get(TableProperty.MIN_RETRY_WAIT) * Math.pow(2, attempt));
    try {
      Thread.sleep((long) (ceiling * ThreadLocalRandom.current().nextDouble()));
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new CommitConflictException("The commit was interrupted while it waited to try again.");
    }
  }
}
