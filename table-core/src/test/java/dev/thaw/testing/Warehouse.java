package dev.thaw.testing;

import dev.thaw.catalog.Catalog;
import dev.thaw.catalog.TableLoader;
import dev.thaw.catalog.TableName;
import dev.thaw.filter.Filter;
import dev.thaw.io.Storage;
import dev.thaw.partition.PartitionSpec;
import dev.thaw.row.Change;
import dev.thaw.row.Row;
import dev.thaw.schema.Schema;
import dev.thaw.schema.Types;
import dev.thaw.table.Snapshot;
import dev.thaw.table.Table;
import dev.thaw.table.TableWriter;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** A catalog in a test's folder, with the database {@code db}. */
public final class Warehouse {
  /** The key {@code id} and the value {@code v}. */
  public static final Schema KEYED =
      Schema.builder()
          .required("id", Types.LONG)
          .optional("v", Types.STRING)
          .primaryKey("id")
          .build();

  /** The same columns without a key. */
  public static final Schema KEYLESS = new Schema(0, KEYED.struct(), List.of());

  private Warehouse() {}

  /** Creates a table under a name of its own. Properties come as key, value, key, value. */
  public static Table newTable(
      Path folder, Schema schema, String partitioning, String... properties) {
    try (Catalog catalog = Catalog.open(folder)) {
      if (!catalog.databaseExists("db")) {
        catalog.createDatabase("db", Map.of());
      }
      TableName name = new TableName("db", "t" + catalog.listTables("db").size());
      return catalog.createTable(
          name, schema, PartitionSpec.parse(schema, partitioning), mapOf(properties));
    }
  }

  static Map<String, String> mapOf(String... keysAndValues) {
    Map<String, String> map = new HashMap<>();
    for (int i = 0; i < keysAndValues.length; i += 2) {
      map.put(keysAndValues[i], keysAndValues[i + 1]);
    }
    return map;
  }

  /** Commits the rows, and returns the snapshot's id. */
  public static long insert(Table table, Row... rows) {
    return insert(table, List.of(rows));
  }

  public static long insert(Table table, List<Row> rows) {
    try (TableWriter writer = table.newWriter()) {
      rows.forEach(writer::insert);
      return writer.commit().orElseThrow().id();
    }
  }

  /** Commits deletes of the rows' keys, and returns the snapshot's id. */
  public static long delete(Table table, Row... rows) {
    try (TableWriter writer = table.newWriter()) {
      Arrays.stream(rows).forEach(writer::delete);
      return writer.commit().orElseThrow().id();
    }
  }

  public static List<Row> rows(Table table) {
    return table.newScan().rows().toList();
  }

  /** A diff as text, such as {@code +I[1, a]}. */
  public static List<String> changes(Table table, long from, long to) {
    return table.newDiff(from, to).changes().map(Change::toString).toList();
  }

  /** The same table with nothing cached, through another storage. */
  public static Table reopen(Table table, Storage storage) {
    return TableLoader.fromLocation(table.location()).withStorage(storage).load();
  }

  /** Every file under a folder, sorted. */
  public static List<Path> files(Path folder) {
    try (Stream<Path> entries = Files.walk(folder)) {
      return entries.filter(Files::isRegularFile).sorted().toList();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Deletes by position, whatever the table's write mode. */
  public static Optional<Snapshot> deleteWhere(Table table, Filter filter) {
    return table.edit().with("write.delete.mode", "merge-on-read").delete(filter);
  }
}
