package dev.thaw.internal.data.spill;

import static org.assertj.core.api.Assertions.assertThat;

import it.unimi.dsi.fastutil.longs.LongArrays;
import java.util.List;
import java.util.Random;
import java.util.stream.LongStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RadixSortTest {
  @ParameterizedTest
  @ValueSource(longs = {0, 1, -1, Long.MIN_VALUE, 0x8100_0000_00FF_0000L, 0x0F0F_0F0F_0F0F_0F0FL})
  void agreesWithAComparisonSort(long varyingBits) {
    Random random = new Random(varyingBits);
    for (int count : List.of(0, 1, 100, 200, 5000)) {
      long shared = random.nextLong();
      long[] numbers =
          random.longs(count + 20).map(bits -> shared ^ (bits & varyingBits)).toArray();
      long[] payloads = LongStream.range(0, numbers.length).toArray();
      long[] expectedNumbers = numbers.clone();
      long[] expectedPayloads = payloads.clone();
      LongArrays.quickSort(expectedNumbers, expectedPayloads, 10, count + 10);

      RadixSort.sort(numbers, payloads, 10, count + 10);

      assertThat(numbers).isEqualTo(expectedNumbers);
      assertThat(payloads).isEqualTo(expectedPayloads);
    }
  }
}
