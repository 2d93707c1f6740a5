package dev.thaw.cli.internal.demo;

import dev.thaw.cli.internal.output.Format;
import dev.thaw.cli.internal.output.Output;
import dev.thaw.cli.internal.output.TableRows;
import dev.thaw.cli.internal.sql.Execution;
import dev.thaw.cli.internal.sql.FlinkValues;
import dev.thaw.cli.internal.sql.ResultRows;
import dev.thaw.row.ChangeKind;
import dev.thaw.row.Row;
import dev.thaw.table.Snapshot;
import dev.thaw.table.Table;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.ExecutionException;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Sends changes to the running jobs, and shows the snapshots and changelog that follow. */
final class DemoRun {
  private static final Duration TIMEOUT = Duration.ofSeconds(60);
  private static final Duration POLL_TIMEOUT = Duration.ofMillis(50);
  private static final int MAX_LISTED = 8;
  private static final int RANDOM_CHANGES = 3000;

  private record Change(ChangeKind kind, Order order) {}

  private final Output out;
  private final Path inbox;
  private final Execution writer;
  private final Table table;
  private final ResultRows changelog;
  private final Shop shop = new Shop();
  private final Replica replica = new Replica();
  private int filesSent;
  private int snapshotsShown;

  DemoRun(Output out, Path inbox, Execution writer, Table table, ResultRows changelog) {
    this.out = out;
    this.inbox = inbox;
    this.writer = writer;
    this.table = table;
    this.changelog = changelog;
  }

  void play() throws IOException, InterruptedException, ExecutionException {
    show("Three orders arrive.", List.of(shop.place(), shop.place(), shop.place()));
    show("One is paid, one is cancelled.", List.of(shop.update(1, "paid"), shop.cancel(2)));
    show(
        "Within one checkpoint, only the net change counts.",
        List.of(shop.update(3, "paid"), shop.update(3, "shipped"), shop.place(), shop.cancel(4)));
    show(
        "A rush of random changes.",
        Stream.generate(shop::anyChange).limit(RANDOM_CHANGES).toList());
    check();
  }

  /** Returns once the changelog has caught up with the shop. */
  private void show(String title, List<Shop.Event> events)
      throws IOException, InterruptedException, ExecutionException {
    boolean listed = events.size() <= MAX_LISTED;
    out.line("\n" + title);
    if (listed) {
      events.forEach(event -> say("in", event.toString()));
    } else {
      say("in", events.size() + " inserts, updates and deletes");
    }
    send(events);
    Map<ChangeKind, Integer> counts = new TreeMap<>();
    long deadline = System.nanoTime() + TIMEOUT.toNanos();
    while (!replica.orders().equals(shop.orders())) {
      checkRunning(deadline);
      List<Change> changes = takeChanges();
      showNewSnapshots();
      for (Change change : changes) {
        replica.apply(change.kind(), change.order());
        counts.merge(change.kind(), 1, Integer::sum);
        if (listed) {
          say("out", change.kind().symbol() + "     " + change.order());
        }
      }
    }
    if (!listed) {
      say(
          "out",
          counts.entrySet().stream()
              .map(count -> count.getValue() + " " + count.getKey().symbol())
              .collect(Collectors.joining(", ")));
    }
  }

  /** Writes a file of Debezium events into the folder that the writing job watches. */
  private void send(List<Shop.Event> events) throws IOException {
    // Hidden files are skipped, so the job never sees a half-written one.
    Path hidden = inbox.resolve(".next");
    try (OutputStream file = Files.newOutputStream(hidden)) {
      TableRows rows =
          new TableRows(table.schema().struct(), Format.DEBEZIUM_JSON, true, new Output(file));
      for (Shop.Event event : events) {
        Order before = event.before();
        Order after = event.after();
        if (before != null) {
          rows.print(after == null ? ChangeKind.DELETE : ChangeKind.UPDATE_BEFORE, before.toRow());
        }
        if (after != null) {
          rows.print(before == null ? ChangeKind.INSERT : ChangeKind.UPDATE_AFTER, after.toRow());
        }
      }
      rows.flush();
    }
    Files.move(hidden, inbox.resolve(++filesSent + ".json"), StandardCopyOption.ATOMIC_MOVE);
  }

  /** Compares the replayed changelog with a scan of the table, and with the shop. */
  private void check() throws InterruptedException {
    takeChanges().forEach(change -> replica.apply(change.kind(), change.order()));
    try (Stream<Row> rows = table.newScan().rows()) {
      replica.checkEquals("the table", rows.map(row -> Order.of(row::get)).toList());
    }
    replica.checkEquals("the generator", shop.orders().values());
    out.line(
        "\nChecked: the replayed changelog, the table and the generator hold the same %s orders."
            .formatted(replica.orders().size()));
    out.flush();
  }

  private List<Change> takeChanges() throws InterruptedException {
    List<Change> changes = new ArrayList<>();
    for (var row = changelog.poll(POLL_TIMEOUT); row != null; row = changelog.poll(POLL_TIMEOUT)) {
      changes.add(new Change(FlinkValues.kind(row), Order.of(row::getField)));
    }
    return changes;
  }

  private void checkRunning(long deadline) throws InterruptedException, ExecutionException {
    if (writer.hasEnded()) {
      writer.await();
    }
    if (writer.hasEnded() || changelog.isExhausted() || System.nanoTime() - deadline > 0) {
      replica.checkEquals("the generator", shop.orders().values());
    }
  }

  private void showNewSnapshots() {
    List<Snapshot> snapshots = table.snapshots();
    for (Snapshot snapshot : snapshots.subList(snapshotsShown, snapshots.size())) {
      Map<String, String> summary = snapshot.summary();
      String rows = summary.getOrDefault("added-records", "0");
      String deletes = summary.getOrDefault("added-equality-deletes", "0");
      say("snapshot", snapshot.id() + "  rows: " + rows + ", key deletes: " + deletes);
    }
    snapshotsShown = snapshots.size();
  }

  private void say(String label, String text) {
    out.line(String.format(Locale.ROOT, "  %-9s %s", label, text));
    out.flush();
  }
}
