package dev.thaw.internal.read.index;

import static org.assertj.core.api.Assertions.assertThat;

import dev.thaw.internal.data.encoding.ByteBuilder;
import dev.thaw.internal.data.encoding.ByteReader;
import dev.thaw.internal.data.spill.Records;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ReadAheadTest {
  private final Set<Integer> read = ConcurrentHashMap.newKeySet();

  @ParameterizedTest
  @ValueSource(ints = {0, 1, 20_000})
  void passesRecordsOfAnySizeOnUnchanged(int count) {
    Random random = new Random(count);
    List<byte[]> records = new ArrayList<>();
    for (int key = 0; key < count; key++) {
      byte[] value = new byte[random.nextInt(random.nextInt(2000) == 0 ? 400_000 : 20)];
      random.nextBytes(value);
      records.add(record(key, value));
    }

    Records ahead = new ReadAhead(over(records), (record, from) -> 3 * keyOf(record), read::add);

    assertThat(drain(ahead)).containsExactlyElementsOf(records);
    assertThat(ahead.next()).isFalse();
  }

  @Test
  void readsOnlyTheBlocksThatStartARangeAndBeforeTheFirstRecord() {
    // Of five keys, two share a block, one has the next, one has none and one is alone.
    int[] offsets = {2, 2, 3, ReadAhead.NO_BLOCK, 7};
    Records ahead =
        new ReadAhead(
            over(keys(500)),
            (record, from) -> {
              int offset = offsets[keyOf(record) % offsets.length];
              return offset == ReadAhead.NO_BLOCK
                  ? offset
                  : keyOf(record) / offsets.length * 10 + offset;
            },
            read::add);

    assertThat(ahead.next()).isTrue();

    assertThat(read).hasSize(200).allMatch(block -> block % 10 == 2 || block % 10 == 7);
  }

  @Test
  void readsSeveralBlocksAtOnce() {
    CountDownLatch begun = new CountDownLatch(4);
    Records ahead =
        new ReadAhead(
            over(keys(32)),
            (record, from) -> 2 * keyOf(record) + 1,
            block -> {
              begun.countDown();
              try {
                if (begun.await(5, TimeUnit.SECONDS)) {
                  read.add(block);
                }
              } catch (InterruptedException e) {
                throw new IllegalStateException(e);
              }
            });

    assertThat(drain(ahead)).hasSize(32);
    assertThat(read).hasSize(32);
  }

  @Test
  void losesNoRecordToAFailedRead() {
    List<byte[]> records = keys(100);

    Records ahead =
        new ReadAhead(
            over(records),
            (record, from) -> 2 * keyOf(record),
            block -> {
              throw new IllegalStateException("The disk failed");
            });

    assertThat(drain(ahead)).containsExactlyElementsOf(records);
  }

  @Test
  void keepsAnInterruptForItsCaller() {
    List<byte[]> records = keys(100);
    Records ahead = new ReadAhead(over(records), (record, from) -> 2 * keyOf(record), read::add);

    Thread.currentThread().interrupt();
    List<byte[]> passed = drain(ahead);

    assertThat(Thread.interrupted()).isTrue();
    assertThat(passed).containsExactlyElementsOf(records);
  }

  @Test
  void readsOnThreadsThatHoldNoCallersClassLoader() {
    Set<Thread> readers = ConcurrentHashMap.newKeySet();

    drain(
        new ReadAhead(
            over(keys(100)),
            (record, from) -> 2 * keyOf(record),
            block -> readers.add(Thread.currentThread())));

    assertThat(readers).isNotEmpty().allMatch(thread -> thread.getContextClassLoader() == null);
  }

  private static List<byte[]> keys(int count) {
    return IntStream.range(0, count).mapToObj(key -> record(key, new byte[0])).toList();
  }

  private static byte[] record(int key, byte[] value) {
    ByteBuilder record = new ByteBuilder();
    record.putInt(key);
    record.put(value, 0, value.length);
    return Arrays.copyOf(record.array(), record.length());
  }

  private static int keyOf(Records record) {
    return ByteReader.intAt(record.array(), record.keyStart());
  }

  /** Fails if it is asked for more after its end. */
  private static Records over(List<byte[]> records) {
    return new Records() {
      private int index;

      @Override
      public boolean next() {
        if (index++ == records.size()) {
          return false;
        }
        array = records.get(index - 1);
        keyLength = Integer.BYTES;
        length = array.length;
        return true;
      }
    };
  }

  private static List<byte[]> drain(Records records) {
    List<byte[]> all = new ArrayList<>();
    while (records.next()) {
      assertThat(records.keyLength()).isEqualTo(Integer.BYTES);
      all.add(
          Arrays.copyOfRange(
              records.array(), records.keyStart(), records.keyStart() + records.length()));
    }
    return all;
  }
}
