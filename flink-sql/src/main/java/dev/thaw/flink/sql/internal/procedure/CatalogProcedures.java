package dev.thaw.flink.sql.internal.procedure;

import dev.thaw.catalog.TableName;
import dev.thaw.error.CatalogException;
import dev.thaw.error.CorruptFileException;
import dev.thaw.error.MissingFileException;
import dev.thaw.internal.TableAccess;
import dev.thaw.internal.snapshot.metadata.StoredSnapshot;
import dev.thaw.table.Table;
import org.apache.flink.table.annotation.ArgumentHint;
import org.apache.flink.table.annotation.DataTypeHint;
import org.apache.flink.table.annotation.ProcedureHint;
import org.apache.flink.table.procedure.ProcedureContext;
import org.apache.flink.types.Row;
import org.jspecify.annotations.Nullable;

/** The procedures that register, unregister and rename tables in a JDBC or REST catalog. */
public final class CatalogProcedures {
  private CatalogProcedures() {}

  /** {@code register_table}. */
  public record Register(ProcedureTables tables) implements CheckedProcedure {
    @ProcedureHint(
        output =
            @DataTypeHint(
                "ROW<current_snapshot_id BIGINT, total_records_count BIGINT, total_data_files_count"
                    + " BIGINT>"))
    public Row[] call(
        ProcedureContext context,
        @ArgumentHint(name = "table") @Nullable String table,
        @ArgumentHint(name = "metadata_file") @Nullable String metadataFile) {
      Table registered =
          tables
              .catalog()
              .registerTable(tables.name(table), Arguments.required("metadata_file", metadataFile));
      StoredSnapshot current = TableAccess.handle(registered).metadata().history().current();
      return new Row[] {
        current == null
            ? new Row(3)
            : Row.of(
                current.id(), total(current, "total-records"), total(current, "total-data-files"))
      };
    }

    private static @Nullable Long total(StoredSnapshot snapshot, String key) {
      String text = snapshot.summary(key);
      return text != null && text.matches("\\d{1,18}") ? Long.valueOf(text) : null;
    }
  }

  /**
   * {@code unregister_table}: a drop that keeps the files. It returns the metadata file, with which
   * the table can be registered again.
   */
  public record Unregister(ProcedureTables tables) implements CheckedProcedure {
    @ProcedureHint(output = @DataTypeHint("ROW<metadata_file STRING>"))
    public Row[] call(
        ProcedureContext context, @ArgumentHint(name = "table") @Nullable String table) {
      String file;
      try {
        file = TableAccess.handle(tables.load(table)).refreshVersion().file();
      } catch (MissingFileException | CorruptFileException | CatalogException e) {
        // Go on: this is also how users remove a table whose metadata is lost.
        file = null;
      }
      tables.catalog().dropTable(tables.name(table), false);
      return new Row[] {Row.of(file)};
    }
  }

  /** {@code rename_table}, which unlike {@code ALTER TABLE} can change the database. */
  public record Rename(ProcedureTables tables) implements CheckedProcedure {
    @ProcedureHint(output = @DataTypeHint("ROW<new_name STRING>"))
    public Row[] call(
        ProcedureContext context,
        @ArgumentHint(name = "table") @Nullable String table,
        @ArgumentHint(name = "to") @Nullable String to) {
      TableName target = tables.name(Arguments.required("to", to));
      tables.catalog().renameTable(tables.name(table), target);
      return new Row[] {Row.of(target.toString())};
    }
  }
}
