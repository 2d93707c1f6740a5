package dev.thaw.benchmarks.soak;

import dev.thaw.io.Storage;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;

/** Runs the soak on a table with the default properties. Its argument is where the plot goes. */
public final class Main {
  private static final int KEYS = 2_000_000;
  private static final int PARALLELISM = 1;
  private static final Duration INTERVAL = Duration.ofMinutes(5);
  private static final int DAY = (int) Duration.ofDays(1).dividedBy(INTERVAL);
  private static final int COMMITS = 16 * DAY;
  // History builds up for a week, so growth is measured from the day after.
  private static final int EARLY = 8 * DAY;
  // A prime, so that the samples fall on every phase of compaction.
  private static final int SAMPLE_EVERY = 37;

  private Main() {}

  public static void main(String[] arguments) throws IOException {
    Path plot = Path.of(arguments[0]);
    Files.writeString(plot, "");
    Path warehouse = Files.createTempDirectory("thaw-soak");
    Soak soak = new Soak(warehouse, KEYS, PARALLELISM, Map.of());
    try {
      soak.run(
          COMMITS,
          INTERVAL,
          SAMPLE_EVERY,
          commit -> {
            if (commit % DAY == 0) {
              System.out.println(progress(soak.samples(), commit));
            }
          });
    } finally {
      Storage.local().deleteFolder(warehouse.toString());
    }
    Growth growth = new Growth(soak.samples(), EARLY, COMMITS, DAY);
    Files.writeString(plot, new Plot(soak.samples(), COMMITS, DAY).svg());
    System.out.printf(
        Locale.ROOT,
        "%nThe table, the consumer and %d archived moments equal the model.%n%n%s%nCompaction wrote"
            + " %.2f rows for each row written.%nThe plot is in %s%n",
        soak.archivedMoments(),
        growth.table(),
        soak.rewritesPerRow(),
        plot);
    if (!growth.overTheLimit().isEmpty()) {
      System.err.println("These grew by half or more: " + growth.overTheLimit());
      System.exit(1);
    }
  }

  private static String progress(Samples samples, int commit) {
    return Arrays.stream(Measure.values())
        .map(
            measure ->
                String.format(Locale.ROOT, "%s %.1f", measure, samples.mean(measure, commit, DAY)))
        .collect(Collectors.joining(", ", "Commit " + commit + " of " + COMMITS + ": ", ""));
  }
}
