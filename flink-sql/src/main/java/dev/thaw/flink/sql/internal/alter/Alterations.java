package dev.thaw.flink.sql.internal.alter;

import dev.thaw.error.CommitConflictException;
import dev.thaw.error.InvalidInputException;
import dev.thaw.error.UnsupportedFeatureException;
import dev.thaw.flink.sql.internal.definition.TableDefinition;
import dev.thaw.flink.sql.internal.definition.TableEdit;
import dev.thaw.flink.sql.internal.option.TableOptions;
import dev.thaw.internal.operation.alter.TableDraft;
import dev.thaw.partition.Transform;
import dev.thaw.table.Table;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.flink.table.catalog.CatalogBaseTable;
import org.apache.flink.table.catalog.TableChange;
import org.apache.flink.table.catalog.TableDistribution;

/** Applies the changes of Flink's {@code ALTER TABLE} in one commit. */
public record Alterations(TableEdit edit, TableDraft draft, List<TableChange> changes) {

  /** {@code altered} is what Flink expects the table to become. */
  public static void apply(Table table, CatalogBaseTable altered, List<TableChange> changes) {
    TableEdit.commit(
        table,
        edit -> {
          Alterations alterations = new Alterations(edit, edit.draft(), changes);
          // Flink lists a new distribution before the new column that it may use.
          changes.stream()
              .sorted(Comparator.comparing(change -> change instanceof TableChange.AddDistribution))
              .forEach(alterations::apply);
          if (changes.stream().anyMatch(Alterations::addsExpression)) {
            for (var column : altered.getUnresolvedSchema().getColumns()) {
              if (!edit.has(column.getName())) {
                throw changedConcurrently(column.getName());
              }
            }
          }
        });
  }

  private static boolean addsExpression(TableChange change) {
    return change instanceof TableChange.AddWatermark
        || change instanceof TableChange.ModifyWatermark
        || (change instanceof TableChange.AddColumn add && !add.getColumn().isPhysical())
        || (change instanceof TableChange.ModifyColumn modify
            && !modify.getNewColumn().isPhysical());
  }

  private void apply(TableChange change) {
    if (change instanceof TableChange.SetOption option) {
      set(option.getKey(), option.getValue());
    } else if (change instanceof TableChange.ResetOption option) {
      reset(option.getKey());
    } else if (change instanceof TableChange.AddColumn add) {
      new ColumnChanges(edit).add(add.getColumn(), add.getPosition());
    } else if (change instanceof TableChange.ModifyColumn modify) {
      new ColumnChanges(edit).modify(modify, changesOf(modify.getOldColumn().getName()) == 1);
    } else if (change instanceof TableChange.DropColumn drop) {
      edit.drop(drop.getColumnName());
    } else if (change instanceof TableChange.AddWatermark add) {
      edit.setWatermark(add.getWatermark());
    } else if (change instanceof TableChange.ModifyWatermark modify) {
      edit.setWatermark(modify.getNewWatermark());
    } else if (change instanceof TableChange.DropWatermark) {
      edit.setWatermark(null);
    } else if (change instanceof TableChange.AddUniqueConstraint add) {
      setKey(add.getConstraint().getColumns());
    } else if (change instanceof TableChange.ModifyUniqueConstraint modify) {
      setKey(modify.getNewConstraint().getColumns());
    } else if (change instanceof TableChange.DropConstraint) {
      setKey(List.of());
    } else if (change instanceof TableChange.AddDistribution add) {
      distribute(add.getDistribution());
    } else {
      throw unsupported();
    }
  }

  private long changesOf(String column) {
    return changes.stream()
        .filter(
            change ->
                change instanceof TableChange.ModifyColumn modify
                    && modify.getOldColumn().getName().equals(column))
        .count();
  }

  private void setKey(List<String> columns) {
    // Flink makes them NOT NULL without listing that as a change.
    columns.forEach(column -> draft.columns().setRequired(column, true));
    draft.columns().setKey(columns);
  }

  private void distribute(TableDistribution distribution) {
    if (draft.partitioning().fields().stream()
        .anyMatch(field -> field.transform().kind() == Transform.Kind.BUCKET)) {
      throw new InvalidInputException(
          "It has buckets already. Change them with SET ('partitioning'='…').");
    }
    draft.partitioning().add(TableDefinition.bucketTerm(distribution, edit.schema()), null);
  }

  private void set(String key, String value) {
    if (key.equals(TableOptions.PARTITIONING)) {
      draft.partitioning().set(value);
      return;
    }
    checkKey(key);
    // Check only the new values, so that a stored invalid value cannot block its own repair.
    Map<String, String> options = new HashMap<>();
    for (TableChange change : changes) {
      if (change instanceof TableChange.SetOption option) {
        options.put(option.getKey(), option.getValue());
      }
    }
    options.remove(TableOptions.PARTITIONING);
    TableOptions.checkDefaults(edit.schema(), TableOptions.toProperties(options));
    draft.setProperty(TableOptions.propertyName(key), value);
  }

  private void reset(String key) {
    if (key.equals(TableOptions.PARTITIONING)) {
      draft.partitioning().set("");
    } else if (TableOptions.propertyName(key).equals(TableOptions.FORMAT_VERSION)) {
      throw new InvalidInputException(
          "'format-version' cannot be reset, since a table cannot go back to an earlier format."
              + " Leave it as it is.");
    } else {
      checkKey(key);
      draft.removeProperty(TableOptions.propertyName(key));
    }
  }

  private void checkKey(String key) {
    if (draft.base().properties().get(key) == null || TableOptions.isBookkeeping(key)) {
      TableOptions.checkKey(key);
    }
  }

  static CommitConflictException changedConcurrently(String column) {
    return new CommitConflictException(
        "Column '%s' was changed by someone else while this statement ran.".formatted(column)
            + " Look at the table, and run the statement again.");
  }

  public static UnsupportedFeatureException unsupported() {
    return new UnsupportedFeatureException(
        "That change is not supported. Alter its columns, key, watermark, partitioning or"
            + " properties with ALTER TABLE.");
  }
}
