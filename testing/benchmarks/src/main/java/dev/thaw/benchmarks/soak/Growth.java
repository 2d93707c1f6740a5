package dev.thaw.benchmarks.soak;

import java.util.Arrays;
import java.util.Formatter;
import java.util.List;
import java.util.Locale;

/** Compares the window of commits that ends at an early one with that which ends at a late one. */
record Growth(Samples samples, int early, int late, int window) {
  private static final double LIMIT = 0.5;

  double of(Measure measure) {
    return samples.mean(measure, late, window) / samples.mean(measure, early, window) - 1;
  }

  List<Measure> overTheLimit() {
    return Arrays.stream(Measure.values())
        .filter(measure -> measure.limited && of(measure) >= LIMIT)
        .toList();
  }

  /** In Markdown. */
  String table() {
    StringBuilder text = new StringBuilder();
    Formatter table = new Formatter(text, Locale.ROOT);
    table.format(
        "| Mean of %d commits | To commit %,d | To commit %,d | Growth |%n|---|--:|--:|--:|%n",
        window, early, late);
    for (Measure measure : Measure.values()) {
      table.format(
          "| %s | %s | %s | %+.0f%% |%n",
          measure.title, mean(measure, early), mean(measure, late), 100 * of(measure));
    }
    return text.toString();
  }

  private String mean(Measure measure, int commit) {
    return String.format(
            Locale.ROOT, "%.1f %s", samples.mean(measure, commit, window), measure.unit)
        .strip();
  }
}
