package dev.thaw.benchmarks.peers;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The figures of every round, and their medians as Markdown. */
final class Report {
  private static final List<Figure> PER_COMMIT =
      List.of(Figure.MILLIS, Figure.P99_MILLIS, Figure.WRITE_MILLIS, Figure.METADATA_MEGABYTES);
  private static final List<Figure> BULK =
      List.of(
          Figure.CPU_SECONDS,
          Figure.HEAP_MEGABYTES,
          Figure.DISK_MEGABYTES,
          Figure.ROWS_READ,
          Figure.REQUESTS,
          Figure.SENT_MEGABYTES);

  /** The medians of one entry. A figure that its steps do not measure is absent. */
  record Line(String workload, String contender, int changes, Map<Figure, Double> medians) {
    double rowsPerSecond() {
      return changes / medians.getOrDefault(Figure.WALL_SECONDS, Double.NaN);
    }
  }

  private final Map<Suite.Entry, List<Map<Figure, Double>>> rounds = new LinkedHashMap<>();

  void add(Suite.Entry entry, Map<Step, Map<Figure, Double>> round) {
    Map<Figure, Double> total = new EnumMap<>(Figure.class);
    for (Step step : entry.steps()) {
      requireNonNull(round.get(step))
          .forEach(
              (figure, value) ->
                  total.merge(
                      figure, value, figure == Figure.HEAP_MEGABYTES ? Math::max : Double::sum));
    }
    rounds.computeIfAbsent(entry, key -> new ArrayList<>()).add(total);
  }

  /** By workload. */
  Map<String, List<Line>> lines() {
    Map<String, List<Line>> lines = new LinkedHashMap<>();
    rounds.forEach(
        (entry, figures) -> {
          Map<Figure, Double> medians = new EnumMap<>(Figure.class);
          for (Figure figure : figures.get(0).keySet()) {
            double[] sorted =
                figures.stream()
                    .mapToDouble(round -> requireNonNull(round.get(figure)))
                    .sorted()
                    .toArray();
            medians.put(figure, (sorted[(sorted.length - 1) / 2] + sorted[sorted.length / 2]) / 2);
          }
          int changes = entry.steps().get(0).orders().changes();
          lines
              .computeIfAbsent(entry.workload(), key -> new ArrayList<>())
              .add(new Line(entry.workload(), entry.contender(), changes, medians));
        });
    return lines;
  }

  String markdown() {
    StringBuilder bulk =
        new StringBuilder(
            "| Workload | Engine | Thousand rows/s | CPU s | Peak heap, MB | On disk, MB | Rows"
                + " read | Requests | Sent, MB |\n"
                + "|---|---|--:|--:|--:|--:|--:|--:|--:|\n");
    StringBuilder perCommit =
        new StringBuilder(
            """
            | Workload | Engine | ms | p99, ms | Writer, ms | Metadata, MB |
            |---|---|--:|--:|--:|--:|
            """);
    for (List<Line> workload : lines().values()) {
      for (Line line : workload) {
        String name = line.equals(workload.get(0)) ? line.workload() : "";
        String start = "| " + name + " | " + line.contender() + " |";
        if (line.medians().containsKey(Figure.MILLIS)) {
          perCommit.append(start).append(cells(line, PER_COMMIT));
        } else {
          bulk.append(start + " " + number(line.rowsPerSecond() / 1000) + " |" + cells(line, BULK));
        }
      }
    }
    return bulk + "\n" + perCommit;
  }

  private static String cells(Line line, List<Figure> figures) {
    return figures.stream()
        .map(figure -> " " + number(line.medians().get(figure)) + " |")
        .collect(Collectors.joining("", "", "\n"));
  }

  static String number(@Nullable Double value) {
    return value == null ? "" : String.format(Locale.ROOT, value < 100 ? "%.1f" : "%,.0f", value);
  }
}
