package dev.thaw.testing;

import dev.thaw.internal.TableAccess;
import dev.thaw.table.Table;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.time.temporal.ChronoUnit;

/** Simulated time. It starts at the next full hour, since a table's time never goes back. */
public final class TestClock implements InstantSource {
  private volatile Instant now =
      Instant.now().truncatedTo(ChronoUnit.HOURS).plus(Duration.ofHours(1));

  /** A new clock, by which this handle of the table commits and expires from now on. */
  public static TestClock of(Table table) {
    TestClock clock = new TestClock();
    TableAccess.handle(table).useClock(clock);
    return clock;
  }

  @Override
  public Instant instant() {
    return now;
  }

  public synchronized Instant advance(Duration time) {
    now = now.plus(time);
    return now;
  }
}
