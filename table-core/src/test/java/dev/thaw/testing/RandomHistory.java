package dev.thaw.testing;

import dev.thaw.filter.Filter;
import dev.thaw.internal.TableAccess;
import dev.thaw.row.Change;
import dev.thaw.row.ChangeKind;
import dev.thaw.row.Row;
import dev.thaw.table.Table;
import dev.thaw.table.TableWriter;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;

/** Makes commits of every kind, Thaw's and Iceberg's, to a table of {@link Warehouse#KEYED}. */
public record RandomHistory(Table table, Random random) {
  public static final int KEYS = 100;

  public static Table newTable(Path folder, String partitioning, String version, String deletes) {
    return Warehouse.newTable(
        folder,
        Warehouse.KEYED,
        partitioning,
        "format-version",
        version,
        "write.upsert.deletes",
        deletes,
        "write.delete.mode",
        partitioning.isEmpty() ? "merge-on-read" : "copy-on-write");
  }

  /** Returns the current snapshot after each of them. */
  public List<Long> commit(int count) {
    List<Long> history = new ArrayList<>();
    while (history.size() < count) {
      change(history);
      TableAccess.handle(table).refresh();
      history.add(table.currentSnapshot().orElseThrow().id());
    }
    return history;
  }

  private void change(List<Long> history) {
    switch (history.size() < 2 ? -1 : random.nextInt(16)) {
      case 0 -> Compactions.rewrite(table).commit();
      case 1 -> Warehouse.deleteWhere(table, Filter.equal("v", anyValue()));
      case 2, 3 -> table.refs().rollBackTo(history.get(random.nextInt(history.size())));
      case 4 -> table.compaction().convertEqualityDeletes();
      case 5, 6 -> {
        ForeignTable foreign = ForeignTable.of(table);
        List<String> columns = List.of(random.nextBoolean() ? "id" : "v");
        foreign.addDeletes(
            foreign.equalityDeletes(
                foreign.iceberg().spec(), columns, false, List.of(anyRow(), anyRow())));
      }
      default -> {
        int deletePercent = 50 * random.nextInt(history.isEmpty() ? 1 : 3);
        try (TableWriter writer = table.newWriter()) {
          for (int count = 1 + random.nextInt(40); count > 0; count--) {
            boolean deletes = random.nextInt(100) < deletePercent;
            writer.write(new Change(deletes ? ChangeKind.DELETE : ChangeKind.INSERT, anyRow()));
          }
          writer.commit();
        }
      }
    }
  }

  private Row anyRow() {
    return Row.of((long) random.nextInt(KEYS), anyValue());
  }

  private String anyValue() {
    return "abc".substring(random.nextInt(3)) + random.nextInt(3);
  }
}
