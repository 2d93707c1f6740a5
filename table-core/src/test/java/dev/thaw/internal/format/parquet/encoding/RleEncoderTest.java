package dev.thaw.internal.format.parquet.encoding;

import static org.assertj.core.api.Assertions.assertThat;

import dev.thaw.internal.data.encoding.ByteBuilder;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.util.Arrays;
import java.util.Random;
import org.apache.parquet.column.values.rle.RunLengthBitPackingHybridDecoder;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RleEncoderTest {
  @ParameterizedTest
  @ValueSource(ints = {1, 3, 8, 13, 20})
  void parquetsDecoderReadsRunsOfEveryLengthAndPlace(int width) throws IOException {
    Random random = new Random(width);
    for (int round = 0; round < 200; round++) {
      int[] values = new int[random.nextInt(1200)];
      int longestRun = 1 + random.nextInt(30);
      for (int start = 0, end; start < values.length; start = end) {
        end = Math.min(values.length, start + 1 + random.nextInt(longestRun));
        Arrays.fill(values, start, end, random.nextInt(1 << width));
      }
      ByteBuilder out = new ByteBuilder();
      RleEncoder.encode(values, values.length, width, out);

      RunLengthBitPackingHybridDecoder judge =
          new RunLengthBitPackingHybridDecoder(
              width, new ByteArrayInputStream(out.array(), 0, out.length()));
      int[] read = new int[values.length];
      for (int i = 0; i < read.length; i++) {
        read[i] = judge.readInt();
      }
      assertThat(read).isEqualTo(values);
    }
  }
}
