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
   * A bad row, an expired snapshot or a changed table would come back after every restart, and the
   * job would only seem to run. Trouble with storage or a file may pass, so the job's restart
   * strategy decides on that.
   */
  public static RuntimeException forFlink(ThawException failure) {
    boolean lasting =
        failure instanceof InvalidInputException
            || failure instanceof UnsupportedFeatureException
            || failure instanceof NotFoundException;
    return lasting ? new SuppressRestartsException(failure) : failure;
  }

  public static void guard(Runnable work) {
    try {
      work.run();
    } catch (ThawException e) {
      throw forFlink(e);
    }
  }
}
