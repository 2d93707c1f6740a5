package dev.thaw.table;

import dev.thaw.internal.operation.alter.ColumnPath;
import dev.thaw.internal.snapshot.files.Projections;
import dev.thaw.partition.PartitionField;
import dev.thaw.partition.PartitionSpec;
import dev.thaw.schema.Field;
import dev.thaw.schema.Schema;
import dev.thaw.schema.StructType;
import dev.thaw.schema.Type;
import dev.thaw.schema.Types;
import dev.thaw.testing.IcebergValues;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Random;
import java.util.function.UnaryOperator;
import org.apache.iceberg.UpdateSchema;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.expressions.Term;

/** Makes one random change to a table with Thaw, and to its twin with Iceberg's library. */
final class RandomAlterations {
  private static final List<Type> TYPES =
      List.of(
          Types.INT,
          Types.LONG,
          Types.FLOAT,
          Types.DOUBLE,
          Types.decimal(9, 2),
          Types.decimal(20, 2),
          Types.decimal(20, 3),
          Types.STRING,
          Types.TIMESTAMP);

  /** The same change twice. */
  record Step(String description, Runnable thaw, Runnable iceberg) {}

  private final Table table;
  private final org.apache.iceberg.Table twin;
  private final Random random;
  private int names;

  RandomAlterations(Table table, org.apache.iceberg.Table twin, Random random) {
    this.table = table;
    this.twin = twin;
    this.random = random;
  }

  Step next() {
    List<ColumnPath> all = List.copyOf(ColumnPath.all(table.schema()).values());
    // The parts of lists and maps have no name, comment or place of their own.
    List<ColumnPath> members = all.stream().filter(path -> siblings(path).isPresent()).toList();
    ColumnPath any = pick(all);
    ColumnPath member = pick(members);
    String name = member.name();
    String fresh = "c" + names++;
    return switch (random.nextInt(12)) {
      case 0, 1 -> add(any, fresh);
      case 2 ->
          siblings(member).orElseThrow().size() == 1
              ? next()
              : schemaStep("drop " + name, a -> a.dropColumn(name), u -> u.deleteColumn(name));
      case 3 ->
          schemaStep(
              "rename " + name, a -> a.renameColumn(name, fresh), u -> u.renameColumn(name, fresh));
      case 4 -> schemaStep("first " + name, a -> a.moveFirst(name), u -> u.moveFirst(name));
      case 5 -> {
        String after =
            pick(members.stream()
                    .filter(path -> Objects.equals(path.parent(), member.parent()))
                    .toList())
                .name();
        yield schemaStep(
            name + " after " + after, a -> a.moveAfter(name, after), u -> u.moveAfter(name, after));
      }
      case 6, 7 -> retype(any);
      case 8 ->
          any.field().required()
              ? schemaStep(
                  "optional " + any.name(),
                  a -> a.makeOptional(any.name()),
                  u -> u.makeColumnOptional(any.name()))
              : schemaStep(
                  "comment " + name,
                  a -> a.setComment(name, fresh),
                  u -> u.updateColumnDoc(name, fresh));
      default -> repartition();
    };
  }

  private Optional<List<Field>> siblings(ColumnPath path) {
    Type parent = path.parent() == null ? table.schema().struct() : path.parent().field().type();
    return parent instanceof StructType ? Optional.of(parent.fields()) : Optional.empty();
  }

  private Step add(ColumnPath parent, String name) {
    Field field = Field.optional(name, type(2));
    var type = IcebergValues.toIceberg(Schema.builder().column(field).build()).findType(name);
    return parent.field().type().isNested()
        ? schemaStep(
            "add " + field + " to " + parent.name(),
            a -> a.addColumn(parent.name(), field),
            u -> u.addColumn(parent.name(), name, type))
        : schemaStep("add " + field, a -> a.addColumn(field), u -> u.addColumn(name, type));
  }

  private Type type(int depth) {
    return switch (depth == 0 ? 3 : random.nextInt(7)) {
      case 0 -> Types.struct(Field.optional("x", type(depth - 1)), Field.required("y", type(0)));
      case 1 -> Types.list(type(depth - 1));
      case 2 -> Types.map(Types.INT, type(depth - 1));
      default -> pick(TYPES);
    };
  }

  private Step retype(ColumnPath column) {
    Type wider =
        switch (column.field().type().kind()) {
          case INT -> Types.LONG;
          case FLOAT -> Types.DOUBLE;
          default -> Types.decimal(20, 2);
        };
    Type type = random.nextInt(4) == 0 ? pick(TYPES) : wider;
    return schemaStep(
        column.name() + " to " + type,
        a -> a.widenColumn(column.name(), type),
        u -> u.updateColumn(column.name(), IcebergValues.toIceberg(type).asPrimitiveType()));
  }

  private Step repartition() {
    Schema schema = table.schema();
    // Few sources, so that fields come back.
    List<Integer> sources = Projections.primitiveIds(schema.struct()).stream().limit(4).toList();
    String column = schema.nameOf(pick(sources));
    int choice = random.nextInt(5);
    String text =
        List.of("%s", "bucket(2, %s)", "bucket(3, %s)", "years(%s)", "months(%s)")
            .get(choice)
            .formatted(column);
    Term term =
        List.<Term>of(
                Expressions.ref(column),
                Expressions.bucket(column, 2),
                Expressions.bucket(column, 3),
                Expressions.year(column),
                Expressions.month(column))
            .get(choice);
    List<PartitionField> fields = table.partitionSpec().fields();
    if (fields.isEmpty() || random.nextInt(3) == 0) {
      return new Step(
          "partition by " + text,
          () -> table.alter().addPartitionField(text).commit(),
          () -> twin.updateSpec().addField(term).commit());
    }
    PartitionField old = pick(fields);
    return random.nextBoolean() || new PartitionSpec(0, List.of(old)).describe(schema).equals(text)
        ? new Step(
            "drop field " + old.name(),
            () -> table.alter().dropPartitionField(old.name()).commit(),
            () -> twin.updateSpec().removeField(old.name()).commit())
        : new Step(
            "replace " + old.name() + " with " + text,
            () -> table.alter().replacePartitionField(old.name(), text).commit(),
            () -> twin.updateSpec().removeField(old.name()).addField(term).commit());
  }

  private Step schemaStep(
      String description, UnaryOperator<Alteration> thaw, UnaryOperator<UpdateSchema> iceberg) {
    return new Step(
        description,
        () -> thaw.apply(table.alter()).commit(),
        () -> iceberg.apply(twin.updateSchema()).commit());
  }

  private <T> T pick(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }
}
