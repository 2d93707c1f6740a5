package dev.thaw.internal.operation.alter;

import dev.thaw.error.InvalidInputException;
import dev.thaw.internal.base.option.TableProperty;
import dev.thaw.internal.snapshot.manifest.ManifestEntry;
import dev.thaw.internal.snapshot.metadata.DeletedKeyFiles;
import dev.thaw.internal.snapshot.metadata.History;
import dev.thaw.internal.snapshot.metadata.Layout;
import dev.thaw.internal.snapshot.metadata.TableMetadata;
import dev.thaw.internal.snapshot.store.TableHandle;
import dev.thaw.partition.PartitionField;
import dev.thaw.partition.PartitionSpec;
import dev.thaw.partition.Transform;
import java.util.Set;

/**
 * Refuses a new schema that would break the table's partitioning, sort order or deletes, in Thaw or
 * in another engine.
 */
record SchemaConstraints(
    TableHandle table,
    TableMetadata before,
    Layout after,
    Set<Integer> columns,
    Set<Integer> dropped) {

  static void check(TableHandle table, TableMetadata before, Layout after) {
    Set<Integer> columns = ColumnPath.all(after.schema()).keySet();
    Set<Integer> dropped = ColumnPath.all(before.schema()).keySet();
    dropped.removeAll(columns);
    SchemaConstraints constraints = new SchemaConstraints(table, before, after, columns, dropped);
    after.schema().checkNames();
    constraints.checkPartitionNames();
    constraints.checkPartitionSources();
    constraints.checkSortOrder();
    constraints.checkRememberedDeletes();
    if (!dropped.isEmpty()) {
      constraints.checkEqualityDeletes();
    }
  }

  // Iceberg's library cannot load a table with such a clash, also in a spec of the past.
  private void checkPartitionNames() {
    for (PartitionSpec spec : after.specs()) {
      for (PartitionField field : spec.fields()) {
        if (columns.contains(field.sourceId())
            && ColumnPath.find(after.schema(), field.name())
                .filter(column -> column.id() != field.sourceId())
                .isPresent()) {
          throw new InvalidInputException(
              ("A column cannot be named '%s', since a present or former partition field of column"
                      + " '%s' has that name. Choose another.")
                  .formatted(field.name(), after.schema().nameOf(field.sourceId())));
        }
      }
    }
  }

  private void checkPartitionSources() {
    for (PartitionField field : after.spec().fields()) {
      if (field.transform().kind() != Transform.Kind.VOID && !columns.contains(field.sourceId())) {
        throw needed(
            field.sourceId(),
            "the partition field '"
                + field.name()
                + "' comes from it. Change the partitioning first.");
      }
    }
  }

  private void checkSortOrder() {
    for (int id : after.sortSourceIds()) {
      if (dropped.contains(id)) {
        throw needed(
            id, "the table's sort order uses it. Change that first, with the engine that set it.");
      }
    }
  }

  // They have only the old key's columns, and so would match no change.
  private void checkRememberedDeletes() {
    if (!after.schema().hasKey()
        || Set.copyOf(after.schema().keyIds()).equals(Set.copyOf(before.schema().keyIds()))) {
      return;
    }
    History history = before.history();
    for (String branch : history.refs().keySet().stream().filter(history::isBranch).toList()) {
      if (!DeletedKeyFiles.at(before, branch, history.head(branch), table.nowMillis())
          .files()
          .isEmpty()) {
        throw new InvalidInputException(
            ("The primary key cannot change while branch '%s' remembers deletes by the old one,"
                    + " since a late change could revive their rows. Wait until they are older than"
                    + " '%s', or lower that first.")
                .formatted(branch, TableProperty.DELETED_KEYS_RETENTION.key()));
      }
    }
  }

  // Thaw would still apply them, but most other readers fail.
  private void checkEqualityDeletes() {
    History history = before.history();
    for (String branch : history.refs().keySet().stream().filter(history::isBranch).toList()) {
      for (ManifestEntry deletes :
          table.manifests().liveEntries(history.head(branch), before.layout(), true)) {
        for (int id : deletes.file().equalityIds()) {
          if (dropped.contains(id)) {
            throw needed(
                id,
                "equality deletes on branch '"
                    + branch
                    + "' match rows by it. Run convert_equality_deletes first.");
          }
        }
      }
    }
  }

  private InvalidInputException needed(int fieldId, String reason) {
    return new InvalidInputException(
        "Column '" + before.schema().nameOf(fieldId) + "' cannot be dropped, since " + reason);
  }
}
