package dev.thaw.internal.data.spill;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.thaw.error.StorageException;
import dev.thaw.internal.data.encoding.ByteBuilder;
import dev.thaw.internal.data.encoding.ByteReader;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ExternalSorterTest {
  @TempDir Path folder;

  private record Entry(String key, int arrival) {}

  @ParameterizedTest
  @CsvSource({"1,0", "6000,0", "6000,90", "100000,9", "100000000,0", "100000000,9", "100000000,90"})
  void sortsStablyOrKeepsTheLastAtAnyBudget(long memory, int sharedPrefix) {
    Random random = new Random(memory + sharedPrefix);
    List<Entry> entries =
        IntStream.range(0, memory == 1 ? 2500 : 8000)
            .mapToObj(
                i ->
                    new Entry(
                        "k".repeat(sharedPrefix) + Integer.toString(random.nextInt(2000), 4) + ".",
                        i))
            .toList();
    assertSorts(entries, memory);
  }

  /** Hot keys, keys that part only late, and a late key that shares less than those before it. */
  @ParameterizedTest
  @ValueSource(ints = {1, 2, 3, 4, 5, 6})
  void sortsKeysWithLongRunsOfTies(int seed) {
    Random random = new Random(seed);
    String shared = "k".repeat(random.nextInt(30));
    List<Entry> entries = new ArrayList<>();
    for (int i = 0; i < 4000; i++) {
      int family = random.nextInt(4);
      String start = i == 3000 && seed % 2 == 0 ? shared.substring(shared.length() / 2) : shared;
      int member = random.nextInt(1 + random.nextInt(1 + random.nextInt(300)));
      entries.add(new Entry(start + family + "x".repeat(5 * family * seed) + member + ".", i));
    }
    assertSorts(entries, seed > 4 ? 200_000 : Long.MAX_VALUE);
  }

  private void assertSorts(List<Entry> entries, long memory) {
    Map<String, Entry> last = new TreeMap<>();
    entries.forEach(entry -> last.put(entry.key(), entry));
    Workspace workspace = new Workspace(memory, folder);
    assertThat(sort(ExternalSorter.stable(workspace), entries))
        .isEqualTo(entries.stream().sorted(Comparator.comparing(Entry::key)).toList());
    assertThat(sort(ExternalSorter.keepingLast(workspace), entries))
        .isEqualTo(List.copyOf(last.values()));
    assertThat(folder).isEmptyDirectory();
  }

  @Test
  void aSpillFolderThatIsMissingIsNamed() {
    ExternalSorter sorter = ExternalSorter.stable(new Workspace(1, folder.resolve("gone")));
    assertThatThrownBy(() -> sort(sorter, List.of(new Entry("a", 0))))
        .isInstanceOf(StorageException.class)
        .hasMessageContaining("gone");
  }

  private static List<Entry> sort(ExternalSorter sorter, List<Entry> entries) {
    try (sorter) {
      ByteBuilder record = new ByteBuilder();
      for (Entry entry : entries) {
        record.set(entry.key().getBytes(UTF_8), 0, entry.key().length());
        record.putInt(entry.arrival());
        sorter.add(record, entry.key().length());
      }
      List<Entry> sorted = new ArrayList<>();
      for (Records records = sorter.sorted(); records.next(); ) {
        sorted.add(
            new Entry(
                new String(records.array(), records.keyStart(), records.keyLength(), UTF_8),
                ByteReader.intAt(records.array(), records.valueStart())));
      }
      return sorted;
    }
  }
}
