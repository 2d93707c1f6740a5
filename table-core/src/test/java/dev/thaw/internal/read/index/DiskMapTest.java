package dev.thaw.internal.read.index;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.thaw.internal.data.encoding.ByteBuilder;
import dev.thaw.internal.data.encoding.ByteReader;
import dev.thaw.internal.data.spill.ExternalSorter;
import dev.thaw.internal.data.spill.Workspace;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DiskMapTest {
  @TempDir Path folder;

  @ParameterizedTest
  @ValueSource(ints = {1, 2, 3})
  void behavesAsAMapThroughChangesOfAnySize(int seed) {
    Random random = new Random(seed);
    Map<Integer, String> model = new HashMap<>();
    try (DiskMap map = new DiskMap(folder)) {
      for (int round = 0; round < 120; round++) {
        Map<Integer, String> changes = new TreeMap<>();
        for (int count = random.nextInt(1 << random.nextInt(13)); count > 0; count--) {
          int padding = random.nextInt(random.nextInt(500) == 0 ? 10_000 : 40);
          changes.put(
              random.nextInt(5000), random.nextInt(4) == 0 ? "" : round + "x".repeat(padding));
        }
        Map<Integer, String> expected = new HashMap<>(model);
        boolean reportsReplaced = random.nextBoolean();
        expected
            .keySet()
            .removeIf(
                key ->
                    !changes.containsKey(key) || !(reportsReplaced || changes.get(key).isEmpty()));

        assertThat(putAll(map, changes, reportsReplaced)).isEqualTo(expected);

        model.putAll(changes);
        model.values().removeIf(String::isEmpty);
      }
      long liveBytes = model.values().stream().mapToLong(value -> 12 + value.length()).sum();
      assertThat(map.diskBytes()).isLessThan(2 * liveBytes);
    }
    assertThat(folder).isEmptyDirectory();
  }

  @Test
  void findsKeysThatAreScatteredOverManyBlocks() {
    Map<Integer, String> rows = new TreeMap<>();
    Map<Integer, String> scattered = new TreeMap<>();
    for (int key = 0; key < 20_000; key++) {
      rows.put(key, key + "x".repeat(500));
      if (key % 37 == 0) {
        scattered.put(key, key % 2 == 0 ? "" : "y".repeat(1000));
      }
    }
    try (DiskMap map = new DiskMap(folder)) {
      putAll(map, rows, false);
      rows.keySet().retainAll(scattered.keySet());

      assertThat(putAll(map, scattered, true)).isEqualTo(rows);
    }
  }

  private Map<Integer, String> putAll(
      DiskMap map, Map<Integer, String> changes, boolean reportsReplaced) {
    Map<Integer, String> replaced = new HashMap<>();
    try (ExternalSorter sorter = ExternalSorter.keepingLast(new Workspace(1 << 20, folder))) {
      changes.forEach(
          (key, value) -> {
            ByteBuilder record = new ByteBuilder();
            record.putInt(key);
            record.put(value.getBytes(UTF_8), 0, value.length());
            sorter.add(record, Integer.BYTES);
          });
      map.putAll(
          sorter.sorted(),
          reportsReplaced,
          old ->
              replaced.put(
                  ByteReader.intAt(old.array(), old.keyStart()),
                  new String(
                      old.array(), old.valueStart(), old.length() - old.keyLength(), UTF_8)));
    }
    return replaced;
  }
}
