package dev.thaw.internal.operation.refs;

import static org.assertj.core.api.Assertions.assertThat;

import dev.thaw.internal.TableAccess;
import dev.thaw.internal.data.spill.Workspace;
import dev.thaw.internal.read.diff.Differ;
import dev.thaw.internal.snapshot.metadata.History;
import dev.thaw.internal.snapshot.metadata.TableMetadata;
import dev.thaw.row.Row;
import dev.thaw.table.Table;
import dev.thaw.testing.Warehouse;
import java.nio.file.Path;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ChangedKeysTest {
  @Test
  void keysBeyondMemoryAreComparedInSlices(@TempDir Path folder) {
    Table table = Warehouse.newTable(folder, Warehouse.KEYED, "");
    long many =
        Warehouse.insert(
            table, LongStream.range(0, 20_000).mapToObj(id -> Row.of(id, "a")).toList());
    long other = Warehouse.insert(table, Row.of(20_000L, "b"));
    long same = Warehouse.insert(table, Row.of(12_345L, "b"));
    TableMetadata metadata = TableAccess.handle(table).refresh();
    History history = metadata.history();
    Differ differ = new Differ(TableAccess.handle(table), metadata, Workspace.standard());
    ChangedKeys keys = new ChangedKeys(metadata.schema(), null, history.snapshot(many), 200_000);

    assertThat(keys.firstAlsoChanged(differ, history.snapshot(many), history.snapshot(other)))
        .isNull();
    assertThat(keys.firstAlsoChanged(differ, history.snapshot(other), history.snapshot(same)))
        .isEqualTo("(id=12345)");
  }
}
