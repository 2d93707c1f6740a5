package dev.thaw.benchmarks.peers;

import dev.thaw.io.Storage;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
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
        try {
          run(suite, target.resolve("peers"), report);
        } catch (IllegalStateException e) {
          // Go on, so that one failure does not waste the hours that the other parts take.
          failures.add("Round " + round + ": " + e.getMessage());
          System.out.println(e.getMessage());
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
        : "\nSome parts failed, and their round is left out of the medians.\n"
            + String.join("\n", failures);
  }

  static void run(Suite suite, Path peers, Report report) throws IOException, InterruptedException {
    Path folder = Files.createTempDirectory("thaw-peers");
    try (ObjectStore store = suite.usesObjectStore() ? new ObjectStore() : null) {
      Forks forks = new Forks(peers, folder, store);
      Map<Step, Map<Figure, Double>> figures = new HashMap<>();
      for (Step step : suite.steps()) {
        figures.put(step, forks.run(step));
        System.out.printf(
            "  %s %s %s: %s%n", step.engine(), step.task(), step.warehouse(), figures.get(step));
      }
      suite.entries().forEach(entry -> report.add(entry, figures));
    } finally {
      Storage.local().deleteFolder(folder.toString());
    }
  }
}
