package dev.thaw.simulation;

import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.thaw.error.CommitUnknownException;
import dev.thaw.error.ThawException;
import dev.thaw.filter.Filter;
import dev.thaw.internal.snapshot.metadata.History;
import dev.thaw.internal.snapshot.metadata.StoredSnapshot;
import dev.thaw.row.Change;
import dev.thaw.row.ChangeKind;
import dev.thaw.row.Row;
import dev.thaw.simulation.Trace.Event;
import dev.thaw.table.Table;
import dev.thaw.table.TableWriter;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;

/**
 * Runs statements, each in a process of its own, and checks what it is told of their outcome.
 *
 * @param undoes whether it mostly rolls back, which revives rows that indexes know as deleted
 */
record UserActor(World world, boolean undoes) {
  private static final int ROLLBACK = 4;

  private record Statement(String text, UnaryOperator<Contents> effect, Consumer<Table> run) {
    /** One that sets exact values, whatever the merge engine. */
    static Statement onRows(String text, UnaryOperator<List<Row>> effect, Consumer<Table> run) {
      return new Statement(text, before -> before.withRows(effect.apply(before.rows())), run);
    }
  }

  void start(int statements) {
    world.changerStarts();
    world
        .scheduler()
        .spawn(
            0,
            () -> {
              for (int i = 0; i < statements; i++) {
                world.scheduler().pause(world.random().nextInt(undoes ? 2_500 : 4_000));
                run(draw());
              }
              world.changerEnds();
            });
  }

  private void run(Statement statement) {
    Node node = new Node(world, "user", false);
    Model.Intent intent = new Model.Intent(statement.text(), statement.effect());
    int since = world.model().version();
    node.note(
        statement.text().startsWith("roll") ? Event.ROLLBACK : Event.STATEMENT, statement.text());
    node.intend(intent);
    ThawException failure = node.attempt(() -> statement.run().accept(node.open()));
    if (failure == null) {
      assertTrue(
          node.isDead() || intent.hasLanded() || world.model().wasIdle(intent, since),
          statement.text() + " is reported as done, and is not");
    } else if (!(failure instanceof CommitUnknownException)) {
      intent.ruleOut();
      Races.check(node, failure);
    }
  }

  private Statement draw() {
    String region = world.anyOf(Scenario.REGIONS);
    long low = world.random().nextInt(Scenario.KEYS);
    Filter range = Filter.greaterOrEqual("id", low).and(Filter.less("id", low + 4));
    Predicate<Row> inRange = row -> (long) row.get(0) >= low && (long) row.get(0) < low + 4;
    List<Change> changes = world.newChanges(3, world.random().nextBoolean());
    Row added = world.newRow(region);
    UnaryOperator<Row> moved = row -> Row.of(row.get(0), region, Engine.valueOf(row) + 1_000);
    Model model = world.model();
    return switch (undoes && world.random().nextInt(3) > 0 ? ROLLBACK : world.random().nextInt(6)) {
      case 0 ->
          Statement.onRows(
              "delete from " + low,
              rows -> rows.stream().filter(inRange.negate()).toList(),
              table -> table.edit().delete(range));
      case 1 ->
          Statement.onRows(
              "update from " + low,
              rows -> rows.stream().map(row -> inRange.test(row) ? moved.apply(row) : row).toList(),
              table -> table.edit().update(range, moved));
      case 2 ->
          Statement.onRows(
              "merge " + added,
              rows ->
                  rows.stream().anyMatch(row -> row.get(0).equals(added.get(0)))
                      ? rows.stream()
                          .map(row -> row.get(0).equals(added.get(0)) ? moved.apply(row) : row)
                          .toList()
                      : inserted(rows, added),
              table ->
                  table
                      .edit()
                      .merge(
                          List.of(added),
                          List.of("id"),
                          (row, source) -> Optional.of(moved.apply(row)),
                          Optional::of));
      case 3 ->
          Statement.onRows(
              "overwrite with " + added,
              rows ->
                  inserted(rows.stream().filter(row -> !region.equals(row.get(1))).toList(), added),
              table -> table.edit().overwrite(Filter.equal("region", region), List.of(added)));
      case ROLLBACK -> model.metadata().history().current() == null ? draw() : rollback();
      default ->
          new Statement(
              "write " + changes,
              before -> world.scenario().engine().written(before, changes),
              table -> {
                try (TableWriter writer = table.newWriter()) {
                  changes.forEach(writer::write);
                  writer.commit();
                }
              });
    };
  }

  private List<Row> inserted(List<Row> rows, Row added) {
    Engine plain = world.scenario().keyed() ? Engine.LAST : Engine.NO_KEY;
    return plain
        .written(Contents.EMPTY.withRows(rows), List.of(new Change(ChangeKind.INSERT, added)))
        .rows();
  }

  private Statement rollback() {
    History history = world.model().metadata().history();
    List<StoredSnapshot> line = history.ancestry(history.current());
    boolean viaArchive = world.random().nextInt(3) == 0;
    long id =
        viaArchive
            ? world.anyOf(List.copyOf(world.model().currentSince().values()))
            : world.anyOf(line.subList(0, Math.min(undoes ? 3 : 4, line.size()))).id();
    return new Statement(
        "roll back to " + id,
        before -> world.model().contentsOf(id),
        table -> {
          if (viaArchive) {
            table.cleanup().applyRetention();
          }
          table.refs().rollBackTo(id);
        });
  }
}
