package dev.thaw.flink.sql.internal.procedure;

import dev.thaw.flink.sql.internal.alter.AlterClauses;
import dev.thaw.flink.sql.internal.definition.TableEdit;
import dev.thaw.internal.snapshot.metadata.TableMetadata;
import org.apache.flink.table.annotation.ArgumentHint;
import org.apache.flink.table.annotation.DataTypeHint;
import org.apache.flink.table.annotation.ProcedureHint;
import org.apache.flink.table.procedure.ProcedureContext;
import org.apache.flink.types.Row;
import org.jspecify.annotations.Nullable;

/**
 * {@code CALL sys.alter_table}, for the changes that Flink's {@code ALTER TABLE} cannot express.
 */
public record AlterTable(ProcedureTables tables) implements CheckedProcedure {
  @ProcedureHint(output = @DataTypeHint("ROW<schema_id INT, spec_id INT>"))
  public Row[] call(
      ProcedureContext context,
      @ArgumentHint(name = "table") @Nullable String table,
      @ArgumentHint(name = "changes") @Nullable String changes) {
    String clauses = Arguments.required("changes", changes);
    TableMetadata altered =
        TableEdit.commit(tables.load(table), edit -> AlterClauses.apply(clauses, edit));
    return new Row[] {Row.of(altered.schema().id(), altered.layout().spec().id())};
  }
}
