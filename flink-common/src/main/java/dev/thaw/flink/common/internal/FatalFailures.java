package dev.thaw.flink.common.internal;

import dev.thaw.error.InvalidInputException;
import dev.thaw.error.NotFoundException;
import dev.thaw.error.ThawException;
import dev.thaw.error.UnsupportedFeatureException;
import org.apache.flink.runtime.execution.SuppressRestartsException;

/** Tells Flink which failures a restart cannot cure. */
public final class FatalFailures {
  private FatalFailures() {}

  /**
   * Stops restarts for a failure that would recur, such as a bad row, an expired snapshot or a
   * changed table: the job would look alive and make no progress. A storage error or a damaged file
   * may be temporary, so it is left to the job's restart strategy.
   */
  public static RuntimeException forFlink(ThawException failure) {
    boolean lasting =
        failure instanceof InvalidInputException
            || failure instanceof UnsupportedFeatureException
            || failure instanceof NotFoundException;
    return lasting ? new SuppressRestartsException(failure) : failure;
  }

  /** The same for whatever another thread threw while it read a table. */
  public static RuntimeException ofRead(Object table, Throwable failure) {
    return failure instanceof ThawException known
        ? forFlink(known.inTable(table))
        : new IllegalStateException("Table " + table + " cannot be read", failure);
  }

  public static void guard(Runnable work) {
    try {
      work.run();
    } catch (ThawException e) {
      throw forFlink(e);
    }
  }
}
