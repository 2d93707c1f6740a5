package dev.thaw.benchmarks.peers;

import dev.thaw.io.Storage;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * Runs Thaw beside its peers. The arguments are the module's {@code target} folder, and the parts
 * to run if not all.
 */
public final class Main {
  private Main() {}

  public static void main(String[] arguments) throws IOException, InterruptedException {
    Path target = Path.of(arguments[0]).toAbsolutePath();
    List<String> parts =
        arguments.length == 1 ? Suite.PARTS : List.of(arguments).subList(1, arguments.length);
    List<Suite> suites =
        parts.stream().map(part -> new Suite(part, Integer.getInteger("thaw.divisor", 1))).toList();
    int rounds = Integer.getInteger("thaw.rounds", 3);
    Report report = new Report();
    List<String> failures = new ArrayList<>();
    for (int round = 1; round <= rounds; round++) {
      System.out.println("Round " + round + " of " + rounds);
      for (Suite suite : suites) {
        for (String failure : run(suite, target.resolve("peers"), report)) {
          failures.add("Round " + round + ": " + failure);
        }
        Files.writeString(target.resolve("peers.md"), report.markdown() + leftOut(failures));
        Files.writeString(target.resolve("peers.svg"), Chart.svg(report));
      }
    }
    System.out.println(
        "\n" + report.markdown() + "\nThe chart is " + target.resolve("peers.svg") + ".");
    if (!failures.isEmpty()) {
      throw new IllegalStateException(leftOut(failures));
    }
    System.out.println("Every read matched the generator.");
  }

  private static String leftOut(List<String> failures) {
    return failures.isEmpty()
        ? ""
        : "\nSome steps failed, and are left out of the medians.\n" + String.join("\n", failures);
  }

  /**
   * Returns the failures. It goes on after one, so as not to waste the hours that the rest take.
   */
  static List<String> run(Suite suite, Path peers, Report report)
      throws IOException, InterruptedException {
    Path folder = Files.createTempDirectory("thaw-peers");
    try (ObjectStore store = suite.usesObjectStore() ? new ObjectStore() : null) {
      Forks forks = new Forks(peers, folder, store);
      Map<Step, Map<Figure, Double>> figures = new HashMap<>();
      Map<String, String> failures = new LinkedHashMap<>();
      for (Step step : suite.steps()) {
        if (failures.containsKey(step.warehouse())) {
          continue;
        }
        try {
          figures.put(step, forks.run(step));
          System.out.printf(
              "  %s %s %s: %s%n", step.engine(), step.task(), step.warehouse(), figures.get(step));
        } catch (IllegalStateException e) {
          failures.put(step.warehouse(), String.valueOf(e.getMessage()));
          System.out.println(e.getMessage());
          // A table that reads wrongly gives no figure for its write either.
          figures.keySet().removeIf(done -> done.warehouse().equals(step.warehouse()));
        }
      }
      suite.entries().stream()
          .filter(entry -> figures.keySet().containsAll(entry.steps()))
          .forEach(entry -> report.add(entry, figures));
      return List.copyOf(failures.values());
    } finally {
      Storage.local().deleteFolder(folder.toString());
    }
  }
}
