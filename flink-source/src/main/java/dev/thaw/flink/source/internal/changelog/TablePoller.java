package dev.thaw.flink.source.internal.changelog;

import dev.thaw.error.StorageException;
import dev.thaw.internal.snapshot.store.TableHandle;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Polls the table for new commits, and tolerates a number of storage failures in a row. */
final class TablePoller {
  private static final Logger LOG = LoggerFactory.getLogger(TablePoller.class);

  private final TableHandle table;
  private final int maxFailures;
  private int failures;

  TablePoller(TableHandle table, int maxFailures) {
    this.table = table;
    this.maxFailures = maxFailures;
  }

  /** Returns whether the table's metadata is fresh. */
  boolean poll() {
    try {
      table.refresh();
      failures = 0;
      return true;
    } catch (StorageException e) {
      if (maxFailures >= 0 && ++failures > maxFailures) {
        throw e;
      }
      LOG.warn("Cannot look for new commits; trying again", e);
      return false;
    }
  }
}
