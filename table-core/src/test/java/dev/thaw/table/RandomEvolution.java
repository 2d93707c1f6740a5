package dev.thaw.table;

import dev.thaw.testing.ForeignTable;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.UpdateSchema;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.types.Types;

/** The steps of a {@link RandomHistory} that write no rows. Each returns its description. */
final class RandomEvolution {
  private final ForeignTable foreign;
  private final org.apache.iceberg.Table table;
  private final Random random;
  private int names;

  RandomEvolution(ForeignTable foreign, Random random) {
    this.foreign = foreign;
    this.table = foreign.iceberg();
    this.random = random;
  }

  String rewriteOrUpgrade() {
    if (foreign.formatVersion() < 3 && random.nextInt(3) > 0) {
      table
          .updateProperties()
          .set("format-version", Integer.toString(foreign.formatVersion() + 1))
          .commit();
      return "upgrade";
    }
    table.rewriteManifests().clusterBy(file -> file.recordCount() % 2).commit();
    return "rewrite manifests";
  }

  String moveRefs() {
    long id = anySnapshot();
    if (random.nextBoolean()) {
      table.manageSnapshots().setCurrentSnapshot(id).commit();
      return "roll back to " + id;
    }
    (table.refs().containsKey("side")
            ? table.manageSnapshots().replaceBranch("side", id)
            : table.manageSnapshots().createBranch("side", id))
        .commit();
    return "branch at " + id;
  }

  String expire() {
    var expiry = table.expireSnapshots();
    for (long id : List.of(anySnapshot(), anySnapshot())) {
      if (table.refs().values().stream().noneMatch(ref -> ref.snapshotId() == id)) {
        expiry.expireSnapshotId(id);
      }
    }
    expiry.commit();
    return "expire";
  }

  /** The first two columns, which partitions come from, are never dropped or renamed. */
  String changeSchema() {
    List<Types.NestedField> columns = table.schema().columns();
    Types.NestedField column = columns.get(random.nextInt(columns.size()));
    UpdateSchema update = table.updateSchema();
    int choice = column.fieldId() <= 2 ? 3 + random.nextInt(2) : random.nextInt(5);
    switch (choice) {
      case 0 -> update.deleteColumn(column.name());
      case 1 -> update.renameColumn(column.name(), "c" + names++);
      case 2 -> update.deleteColumn(column.name()).addColumn(column.name(), column.type());
      case 3 ->
          update.addColumn(
              "c" + names++,
              Types.IntegerType.get(),
              null,
              foreign.formatVersion() >= 3 ? Expressions.lit(1) : null);
      default ->
          update.updateColumn(
              column.name(),
              switch (column.type().typeId()) {
                case INTEGER -> Types.LongType.get();
                case FLOAT -> Types.DoubleType.get();
                case DECIMAL -> Types.DecimalType.of(24, 2);
                default -> column.type().asPrimitiveType();
              });
    }
    update.commit();
    return "schema " + table.schema().asStruct();
  }

  String changeSpec() {
    int choice = random.nextInt(3);
    String transform = List.of("identity", "bucket[2]", "truncate[10]").get(choice);
    var present =
        table.spec().fields().stream()
            .filter(field -> field.transform().toString().equals(transform))
            .findFirst();
    if (present.isPresent()) {
      table.updateSpec().removeField(present.get().name()).commit();
    } else {
      table
          .updateSpec()
          .addField(
              List.of(
                      Expressions.ref("part"),
                      Expressions.bucket("id", 2),
                      Expressions.truncate("id", 10))
                  .get(choice))
          .commit();
    }
    return "spec " + table.spec().fields();
  }

  long anySnapshot() {
    List<Snapshot> snapshots = new ArrayList<>();
    table.snapshots().forEach(snapshots::add);
    return snapshots.get(random.nextInt(snapshots.size())).snapshotId();
  }
}
