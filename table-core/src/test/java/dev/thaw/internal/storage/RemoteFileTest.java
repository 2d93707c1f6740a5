package dev.thaw.internal.storage;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.thaw.error.MissingFileException;
import dev.thaw.error.StorageException;
import dev.thaw.io.InputFile;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class RemoteFileTest {
  private static final int MB = 1 << 20;

  private final Random random = new Random(1);
  private final List<Integer> requests = new ArrayList<>();
  private final Deque<IOException> failures = new ArrayDeque<>();

  private RemoteFile open(byte[] content) {
    RemoteFile.Source source =
        (position, target, offset, length) -> {
          requests.add(length);
          if (!failures.isEmpty()) {
            throw failures.pop();
          }
          System.arraycopy(content, (int) position, target, offset, length);
        };
    byte[] tail = Arrays.copyOfRange(content, content.length / 100 * 99 + 1, content.length);
    return new RemoteFile("store://f", content.length, () -> source, tail);
  }

  private byte[] bytes(int length) {
    byte[] bytes = new byte[length];
    random.nextBytes(bytes);
    return bytes;
  }

  @Test
  void givesTheRightBytesWhateverWasExpected() {
    byte[] content = bytes(12 * MB);
    RemoteFile file = open(content);
    for (int round = 0; round < 60; round++) {
      List<InputFile.Range> ranges =
          random
              .ints(1 + random.nextInt(12), -MB, content.length)
              .mapToObj(
                  start ->
                      new InputFile.Range(start, start + random.nextInt(1 << random.nextInt(24))))
              .toList();
      file.expect(ranges);
      for (InputFile.Range range : ranges) {
        int position = (int) Math.max(0, range.start());
        for (int step = 0; step < 4; step++) {
          int count = Math.min(content.length - position, random.nextInt(1 << random.nextInt(22)));
          assertThat(
                  Arrays.mismatch(
                      file.read(position, count), 0, count, content, position, position + count))
              .isEqualTo(-1);
          position += count;
        }
      }
    }
  }

  @Test
  void joinsNeighboursAndSkipsWideGaps() {
    RemoteFile file = open(bytes(8 * MB));
    List<InputFile.Range> ranges =
        Stream.of(3000, 1000, 5000, 2 * MB)
            .map(start -> new InputFile.Range(start, start + 1000))
            .toList();
    file.expect(ranges);
    ranges.forEach(range -> file.read(range.start(), 500));

    assertThat(requests).containsExactly(5000, 1000);
  }

  @Test
  void fetchesInterleavedColumnsOnce() {
    RemoteFile file = open(bytes(41 * MB));
    file.expect(
        IntStream.range(0, 40)
            .mapToObj(column -> new InputFile.Range((long) column * MB, (column + 1L) * MB))
            .toList());
    for (int offset = 0; offset < MB; offset += MB / 16) {
      for (long column = 0; column < 40; column++) {
        file.read(column * MB + offset, MB / 16);
      }
    }

    assertThat(requests).hasSize(120);
    assertThat(requests.stream().mapToInt(length -> length).sum()).isEqualTo(40 * MB);
  }

  @Test
  void repeatsOnlyWhatMayPass() {
    byte[] content = bytes(100);
    failures.addAll(List.of(new IOException("reset"), new java.net.SocketTimeoutException()));
    assertThat(open(content).read(0, 100)).isEqualTo(content);

    failures.addAll(
        List.of(new FileNotFoundException(), new java.nio.file.AccessDeniedException("f")));
    assertThatThrownBy(() -> open(content).read(0, 1)).isInstanceOf(MissingFileException.class);
    assertThatThrownBy(() -> open(content).read(0, 1)).isInstanceOf(StorageException.class);
    assertThat(requests).hasSize(5);
  }
}
