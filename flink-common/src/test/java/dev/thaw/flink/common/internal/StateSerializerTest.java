package dev.thaw.flink.common.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import java.io.IOException;
import org.junit.jupiter.api.Test;

class StateSerializerTest {
  /** A count that took one byte in version 1, and takes eight in version 2. */
  private final StateSerializer<Long> counts =
      new StateSerializer<>(
          "a counter",
          2,
          (count, out) -> out.writeLong(count),
          (storedVersion, in) -> storedVersion == 1 ? in.readByte() : in.readLong());

  @Test
  void readsEachFormatByItsStoredVersion() throws IOException {
    assertThat(counts.deserialize(1, new byte[] {7})).isEqualTo(7);
    assertThat(counts.deserialize(counts.getVersion(), counts.serialize(300L))).isEqualTo(300);
  }

  @Test
  void refusesANewerFormat() {
    assertThatIOException()
        .isThrownBy(() -> counts.deserialize(3, new byte[8]))
        .withMessageContaining("a counter has format version 3")
        .withMessageContaining("reads only 1 to 2");
  }
}
