package dev.thaw.internal.data.encoding;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class KeyMapTest {
  private static final long DROPPED = 3;

  /**
   * Keys of zeros and ones differ in length alone, and many long ones collide in their 31-bit
   * hashes.
   */
  @ParameterizedTest
  @CsvSource({"7,2,3000", "8,2,3000", "20,2,20000", "12,256,250000"})
  void agreesWithAHashMap(int longest, int alphabet, int count) {
    Random random = new Random(longest);
    Map<ByteBuffer, Long> expected = new HashMap<>();
    KeyMap map = new KeyMap();
    // One builder for all, so that what an earlier key left behind a short one is in play.
    ByteBuilder key = new ByteBuilder();
    KeyBatch batch = new KeyBatch();
    for (int i = 0; i < count; i++) {
      ByteBuffer bytes = randomKey(random, longest, alphabet, key);
      long value = random.nextInt(5);
      batch.clear();
      batch.add(key, i);
      map.prefetch(batch);
      int entry = random.nextBoolean() ? map.add(key, 0) : map.add(batch, 0, 0);
      map.setValue(entry, map.value(entry) + value);
      expected.merge(bytes, value, Long::sum);
    }

    assertHolds(map, expected, expected.keySet());
    Set<ByteBuffer> sought = new HashSet<>(expected.keySet());
    IntStream.range(0, 1000)
        .forEach(i -> sought.add(randomKey(random, longest + 1, alphabet, key)));
    expected.values().removeIf(value -> value == DROPPED);
    assertThat(map.countOtherThan(DROPPED)).isEqualTo(expected.size());
    assertHolds(map.without(DROPPED), expected, sought);
  }

  private static ByteBuffer randomKey(Random random, int longest, int alphabet, ByteBuilder key) {
    key.truncate(0);
    random.ints(random.nextInt(longest + 1), 0, alphabet).forEach(key::putByte);
    return ByteBuffer.wrap(Arrays.copyOf(key.array(), key.length()));
  }

  private static void assertHolds(
      KeyMap map, Map<ByteBuffer, Long> expected, Set<ByteBuffer> sought) {
    Map<ByteBuffer, Long> found = new HashMap<>();
    ByteBuilder key = new ByteBuilder();
    for (ByteBuffer bytes : sought) {
      key.truncate(0);
      bytes.duplicate().get(key.array(), key.extend(bytes.remaining()), bytes.remaining());
      int entry = map.find(key);
      if (entry >= 0) {
        found.put(bytes, map.value(entry));
      }
    }
    assertThat(map.size()).isEqualTo(expected.size());
    assertThat(found).isEqualTo(expected);
  }
}
