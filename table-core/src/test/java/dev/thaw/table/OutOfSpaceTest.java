package dev.thaw.table;

import static dev.thaw.testing.Warehouse.KEYED;
import static dev.thaw.testing.Warehouse.deleteWhere;
import static dev.thaw.testing.Warehouse.insert;
import static dev.thaw.testing.Warehouse.newTable;
import static dev.thaw.testing.Warehouse.reopen;
import static dev.thaw.testing.Warehouse.rows;
import static org.assertj.core.api.Assertions.assertThat;

import dev.thaw.error.CommitUnknownException;
import dev.thaw.error.StorageException;
import dev.thaw.filter.Filter;
import dev.thaw.io.Storage;
import dev.thaw.row.Row;
import dev.thaw.testing.Judge;
import dev.thaw.testing.WatchedStorage;
import java.io.FilterOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Consumer;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * The disk fills at any point of a change. The change then fails whole, and works when run again.
 */
class OutOfSpaceTest {
  private static final int STEP_BYTES = 900;

  @ParameterizedTest
  @CsvSource({"2,parquet", "3,avro"})
  void everyKindOfChangeLeavesTheRowsAsTheyWere(
      String version, String format, @TempDir Path folder) {
    Table table =
        newTable(
            folder,
            KEYED,
            "",
            "format-version",
            version,
            "write.format.default",
            format,
            "commit.retry.num-retries",
            "0");
    insert(table, Row.of(1L, "a"), Row.of(2L, "a"), Row.of(3L, "a"));

    for (Consumer<Table> change :
        List.<Consumer<Table>>of(
            cramped -> insert(cramped, Row.of(1L, "b")),
            cramped -> deleteWhere(cramped, Filter.equal("id", 2L)),
            cramped -> cramped.compaction().convertEqualityDeletes(),
            cramped -> cramped.compaction().newRewrite().option("rewrite-all", "true").commit())) {
      List<Row> before = rows(table);
      Snapshot current = table.currentSnapshot().orElseThrow();
      int room = 0;
      for (; fails(change, table, room); room += STEP_BYTES + room / 4) {
        assertThat(table.currentSnapshot()).contains(current);
        assertThat(rows(reopen(table, Storage.local()))).isEqualTo(before);
      }
      assertThat(room).isGreaterThan(2 * STEP_BYTES);
    }

    assertThat(Judge.rows(table)).containsExactlyInAnyOrder(Row.of(1L, "b"), Row.of(3L, "a"));
  }

  private static boolean fails(Consumer<Table> change, Table table, int room) {
    try {
      change.accept(reopen(table, new Cramped(room)));
      return false;
    } catch (StorageException | CommitUnknownException e) {
      assertThat(e).hasMessageContainingAll("Table ", "No space left on device", "free space");
      return true;
    }
  }

  private static final class Cramped extends WatchedStorage {
    private static final long serialVersionUID = 1L;

    private int room;

    Cramped(int room) {
      this.room = room;
    }

    @Override
    public OutputStream create(String location) {
      return new FilterOutputStream(super.create(location)) {
        @Override
        public void write(int value) throws IOException {
          write(new byte[] {(byte) value}, 0, 1);
        }

        @Override
        public void write(byte[] bytes, int offset, int length) throws IOException {
          out.write(bytes, offset, Math.max(0, Math.min(room, length)));
          take(length);
        }
      };
    }

    @Override
    public boolean createIfAbsent(String location, byte[] content) {
      try {
        take(content.length);
      } catch (IOException e) {
        throw new StorageException("write", location, e);
      }
      return super.createIfAbsent(location, content);
    }

    private void take(int bytes) throws IOException {
      room -= bytes;
      if (room < 0) {
        throw new IOException("No space left on device");
      }
    }
  }
}
