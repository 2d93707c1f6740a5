package dev.thaw.internal.storage;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.thaw.error.MissingFileException;
import dev.thaw.io.InputFile;
import dev.thaw.testing.CountingStore;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class ReadAheadTest {
  private static final int KB = 1 << 10;
  private static final int MB = 1 << 20;

  private final CountingStore store = new CountingStore();
  private final Random random = new Random(1);

  private List<ReadAhead.Wanted> files(int count, int length) {
    return IntStream.range(0, count)
        .mapToObj(
            i -> {
              store.write("f" + i, new byte[length]);
              return new ReadAhead.Wanted("f" + i, length);
            })
        .toList();
  }

  @Test
  void readersShareOneBudgetAndFetchNothingTwice() {
    FetchCache cache = new FetchCache(MB);
    List<ReadAhead.Wanted> files = files(50, 40 * KB);
    List<ReadAhead> readers =
        IntStream.range(0, 8).mapToObj(i -> new ReadAhead(store, cache)).toList();
    List<ReadAhead.Series> series = readers.stream().map(reads -> reads.series(files)).toList();

    CountingStore.Cost cost =
        store.costOf(
            () -> {
              for (ReadAhead.Wanted file : files) {
                for (int i = 0; i < readers.size(); i++) {
                  series.get(i).reach(file.location());
                  assertThat(readers.get(i).readAll(file.location(), 0).length).isEqualTo(40 * KB);
                  assertThat(cache.heldBytes()).isLessThanOrEqualTo(MB);
                }
              }
            });

    assertThat(cost.requests()).hasSize(8 * 50);
  }

  @Test
  void aReaderThatStopsHasFetchedAtMostItsWindow() {
    ReadAhead.Series series =
        new ReadAhead(store, new FetchCache(4 * MB)).series(files(100, 100 * KB));

    assertThat(store.costOf(() -> series.reach("f0")).bytesRead()).isBetween(MB / 2L, (long) MB);
  }

  @Test
  void aFailureAheadIsNotTheReadersButALastingOneIs() {
    ReadAhead reads = new ReadAhead(store, new FetchCache(MB));
    List<ReadAhead.Wanted> files = files(3, 10);
    store.delete("f2");
    store.fail(request -> request.equals("GET f1"));
    reads.series(files).reach("f0");
    store.fail(request -> false);

    assertThat(reads.readAll("f1", 10)).hasSize(10);
    assertThatThrownBy(() -> reads.readAll("f2", 10)).isInstanceOf(MissingFileException.class);
  }

  @Test
  void longColumnsAreFetchedSideBySideAndAPieceAhead() {
    byte[] content = new byte[33 * MB];
    random.nextBytes(content);
    store.write("f", content);
    InputFile file = new ReadAhead(store, new FetchCache(64 * MB)).open("f", 0);

    CountingStore.Cost cost =
        store.costOf(
            () -> {
              file.expect(
                  LongStream.range(0, 8)
                      .mapToObj(i -> new InputFile.Range(i * 4 * MB, (i + 1) * 4 * MB))
                      .toList());
              for (int offset = 0; offset < 4 * MB; offset += MB / 4) {
                for (int at = offset; at < 32 * MB; at += 4 * MB) {
                  byte[] read = file.read(at, MB / 4);
                  assertThat(Arrays.equals(read, 0, MB / 4, content, at, at + MB / 4)).isTrue();
                }
              }
            });

    assertThat(cost.bytesRead()).isEqualTo(32 * MB);
    assertThat(cost.roundTrips()).isEqualTo(2);
  }
}
