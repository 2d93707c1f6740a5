package dev.thaw.simulation;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertIterableEquals;

import dev.thaw.simulation.Trace.Event;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * {@code -Dthaw.seeds=N} runs N seeds, from {@code -Dthaw.seed} or 0. {@code -Dthaw.seed=S} alone
 * replays that one, and saves its trace, as a failing seed does, in {@code target/simulation}.
 */
class SimulationTest {
  private static final int SHORT_RUN = 80;
  private static final Long FIRST = Long.getLong("thaw.seed");
  private static final int SEEDS =
      Integer.getInteger(
          "thaw.seeds", FIRST != null ? 1 : Boolean.getBoolean("thaw.long") ? 10_000 : SHORT_RUN);

  @TempDir Path localFolder;

  @Test
  void theTableAndItsChangelogEqualTheModelWhateverGoesWrong()
      throws InterruptedException, IOException {
    Map<Event, Long> counts = new EnumMap<>(Event.class);
    Map<Long, Throwable> failures = new TreeMap<>();
    long first = FIRST == null ? 0 : FIRST;
    for (long seed = first; seed < first + SEEDS && failures.size() < 20; seed++) {
      Simulation simulation = new Simulation(seed, localFolder);
      Throwable failure = simulation.run();
      simulation.world().trace().countInto(counts);
      if (failure != null) {
        failures.put(seed, failure);
        System.out.println("Seed " + seed + ": " + failure);
      }
      if (failure != null || SEEDS == 1) {
        saveTrace(seed, simulation.world());
      }
      if ((seed + 1) % 500 == 0) {
        System.out.println("Up to seed " + seed + ": " + counts);
      }
    }
    System.out.println(SEEDS + " seeds: " + counts);

    if (!failures.isEmpty()) {
      throw new AssertionError(
          "Seeds " + failures.keySet() + " fail. Replay one with -Dthaw.seed.",
          failures.values().iterator().next());
    } else if (SEEDS >= SHORT_RUN) {
      assertThat(counts).containsOnlyKeys(Event.values());
    }
  }

  @Test
  void aSeedReplaysExactly() throws InterruptedException, IOException {
    long first = FIRST == null ? 0 : FIRST;
    for (long seed = first; seed < first + Math.max(1, SEEDS / 20); seed++) {
      assertIterableEquals(traceOf(seed), traceOf(seed), "Seed " + seed);
    }
  }

  private static void saveTrace(long seed, World world) throws IOException {
    Path file = Files.createDirectories(Path.of("target", "simulation")).resolve(seed + ".txt");
    Files.writeString(
        file, world.scenario() + "\n" + String.join("\n", world.trace().lines()) + "\n");
  }

  private List<String> traceOf(long seed) throws InterruptedException, IOException {
    Simulation simulation = new Simulation(seed, localFolder);
    var unused = simulation.run();
    return simulation.world().trace().lines();
  }
}
