package dev.thaw.internal.operation.alter;

import dev.thaw.error.CommitConflictException;
import dev.thaw.error.ThawException;
import dev.thaw.internal.base.option.TableProperty;
import dev.thaw.internal.data.spill.Workspace;
import dev.thaw.internal.operation.compact.Compactor;
import dev.thaw.internal.operation.compact.TaskRunner;
import dev.thaw.internal.snapshot.commit.CommitLoop;
import dev.thaw.internal.snapshot.consumer.NamedConsumer;
import dev.thaw.internal.snapshot.files.FileFormat;
import dev.thaw.internal.snapshot.metadata.FormatVersions;
import dev.thaw.internal.snapshot.metadata.TableMetadata;
import dev.thaw.internal.snapshot.metadata.TableProperties;
import dev.thaw.internal.snapshot.store.TableHandle;
import dev.thaw.internal.write.files.WritePlan;
import dev.thaw.internal.write.merge.MergeProperties;
import dev.thaw.internal.write.merge.MergeRules;
import dev.thaw.schema.Field;
import dev.thaw.schema.Schema;
import dev.thaw.schema.StructType;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** A table's schema, partitioning and properties while one attempt to commit changes them. */
public final class TableDraft {
  private final TableHandle table;
  private final TableMetadata base;
  private final SchemaEditor columns;
  private final SpecEditor partitioning;
  private final Map<String, String> set = new LinkedHashMap<>();
  private final Set<String> removed = new HashSet<>();

  TableDraft(TableHandle table, TableMetadata base) {
    this.table = table;
    this.base = base;
    this.columns =
        new SchemaEditor(
            base.schema(), base.layout().lastColumnId(), !base.history().snapshots().isEmpty());
    this.partitioning = new SpecEditor(base.layout(), columns::schema);
  }

  /**
   * Commits edits. Each attempt makes them again on the newest metadata, so concurrent alterations
   * end as if one had run after the other.
   */
  public static TableMetadata commit(TableHandle table, Consumer<TableDraft> edits) {
    boolean byPosition = asksForPositions(table.metadata());
    TableMetadata committed = CommitLoop.commit(table, new AlterCommit(table, edits));
    if (byPosition || !asksForPositions(committed)) {
      return committed;
    }
    convertEqualityDeletes(table, committed);
    return table.metadata();
  }

  private static boolean asksForPositions(TableMetadata table) {
    return "position"
        .equalsIgnoreCase(
            String.valueOf(table.properties().get(TableProperty.UPSERT_DELETES.key())).strip());
  }

  /** Other engines can then read the table at once, and not only after its next write. */
  private static void convertEqualityDeletes(TableHandle table, TableMetadata metadata) {
    try {
      for (String branch : metadata.history().refs().keySet()) {
        if (metadata.history().isBranch(branch)
            && !"0".equals(metadata.history().ref(branch).summary("total-equality-deletes"))) {
          new Compactor(table, branch, TaskRunner.local(table, Workspace.standard()))
              .convertEqualityDeletes();
        }
      }
    } catch (ThawException e) {
      throw new CommitConflictException(
              "The table was altered, but its equality deletes are not converted yet. Its next"
                  + " write or convert_equality_deletes does that. "
                  + e.getMessage())
          .inTable(table.name());
    }
  }

  /** The table before any of the changes. */
  public TableMetadata base() {
    return base;
  }

  public SchemaEditor columns() {
    return columns;
  }

  public SpecEditor partitioning() {
    return partitioning;
  }

  /** Setting {@code format-version} upgrades the table. */
  public void setProperty(String key, String value) {
    removed.remove(key);
    set.put(key, value);
  }

  public void removeProperty(String key) {
    set.remove(key);
    removed.add(key);
  }

  /** The base itself if nothing has changed. */
  TableMetadata result() {
    String version = set.get(TableProperty.FORMAT_VERSION.key());
    TableMetadata next =
        version == null ? base : base.upgradedTo(FormatVersions.parseWritable(version));
    Schema schema = columns.schema();
    if (!schema.equals(base.schema())
        || !partitioning.fields().equals(base.layout().spec().fields())) {
      table.checkWritable(next);
      checkTypes(schema, next.formatVersion());
      next =
          next.withLayout(
              base.layout()
                  .withCurrentSchema(schema, columns.lastColumnId())
                  .withDefaultSpec(partitioning.fields()));
      SchemaConstraints.check(table, base, next.layout());
    }
    // Removing a consumer's property releases its tags.
    return NamedConsumer.expireAbandoned(
        next.withProperties(properties(schema)), table.nowMillis());
  }

  // Only what changes: another engine may have added a type that Thaw cannot write.
  private void checkTypes(Schema schema, int formatVersion) {
    schema.struct().fields().stream()
        .filter(column -> !base.schema().struct().fields().contains(column))
        .forEach(FormatVersions::checkNesting);
    Map<Integer, ColumnPath> before = ColumnPath.all(base.schema());
    for (ColumnPath column : ColumnPath.all(schema).values()) {
      ColumnPath old = before.get(column.id());
      Field field = column.field();
      if (old == null
          || (!field.type().isNested()
              && (!field.type().equals(old.field().type())
                  || (field.required() && !old.field().required())))) {
        FormatVersions.checkFields(
            new StructType(List.of(field.withName(column.name()))), formatVersion);
      }
    }
  }

  private Map<String, String> properties(Schema schema) {
    Map<String, String> values = new LinkedHashMap<>(base.properties().values());
    values.keySet().removeAll(removed);
    if (set.containsKey(TableProperty.NAME_MAPPING.key())) {
      // The stored one may be unreadable, and is being replaced.
      values.remove(TableProperty.NAME_MAPPING.key());
    }
    if (!schema.equals(base.schema())) {
      values = ColumnProperties.following(values, base.schema(), schema);
    }
    values.putAll(set);
    values.remove(TableProperty.FORMAT_VERSION.key());
    // Only what is being set, so that a bad value that is stored already can be repaired.
    Map<String, String> checked = new HashMap<>(set);
    checked.putIfAbsent(
        TableProperty.FILE_FORMAT.key(),
        FileFormat.named(values.getOrDefault(TableProperty.FILE_FORMAT.key(), ""))
            .orElse(FileFormat.PARQUET)
            .name());
    WritePlan.checkProperties(new TableProperties(checked));
    if (!schema.equals(base.schema())
        || Stream.concat(set.keySet().stream(), removed.stream())
            .anyMatch(MergeProperties::isRule)) {
      MergeRules.check(schema, new TableProperties(values));
    }
    return values;
  }
}
