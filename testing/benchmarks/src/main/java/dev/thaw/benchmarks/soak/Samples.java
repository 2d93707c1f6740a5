package dev.thaw.benchmarks.soak;

import static java.util.Objects.requireNonNull;

import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.util.EnumMap;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;

/** The values of each measure, by the number of the commit that they were taken at. */
final class Samples {
  private static final ThreadMXBean THREADS = ManagementFactory.getThreadMXBean();

  private final Map<Measure, NavigableMap<Integer, Double>> values = new EnumMap<>(Measure.class);

  void add(Measure measure, int commit, double value) {
    values.computeIfAbsent(measure, key -> new TreeMap<>()).put(commit, value);
  }

  void time(Measure cpu, int commit, Runnable work) {
    long startCpu = THREADS.getCurrentThreadCpuTime();
    work.run();
    add(cpu, commit, (THREADS.getCurrentThreadCpuTime() - startCpu) / 1e6);
  }

  /** Over a window of commits, since every measure rises and falls between two compactions. */
  double mean(Measure measure, int lastCommit, int window) {
    return requireNonNull(values.get(measure))
        .subMap(lastCommit - window, false, lastCommit, true)
        .values()
        .stream()
        .mapToDouble(Double::doubleValue)
        .average()
        .orElseThrow();
  }
}
