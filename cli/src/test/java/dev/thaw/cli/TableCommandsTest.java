package dev.thaw.cli;

import static dev.thaw.cli.Cli.insert;
import static dev.thaw.testing.Warehouse.deleteWhere;
import static org.assertj.core.api.Assertions.assertThat;

import dev.thaw.catalog.Catalog;
import dev.thaw.catalog.TableName;
import dev.thaw.cli.internal.command.Streams;
import dev.thaw.cli.internal.command.ThawCommand;
import dev.thaw.cli.internal.output.Output;
import dev.thaw.filter.Filter;
import dev.thaw.partition.PartitionSpec;
import dev.thaw.row.Row;
import dev.thaw.schema.Schema;
import dev.thaw.schema.Types;
import dev.thaw.table.Table;
import dev.thaw.table.TableWriter;
import dev.thaw.testing.Judge;
import dev.thaw.testing.TestClock;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.channels.Channels;
import java.nio.channels.Pipe;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

@Timeout(120)
class TableCommandsTest {
  @TempDir Path folder;
  private Cli cli;
  private Table table;
  private String first;
  private String second;

  @BeforeEach
  void createTable() {
    cli = new Cli(folder.resolve("ware house"));
    table = cli.createKeyed();
    first = insert(table, Row.of(1, "a"), Row.of(2, "b"));
    try (TableWriter writer = table.newWriter()) {
      writer.insert(Row.of(1, "A")).delete(Row.of(2, null)).insert(Row.of(3, null));
      second = Long.toString(writer.commit().orElseThrow().id());
    }
  }

  @Test
  void findsNamesWithDotsAndRefusesAnAmbiguousOne() {
    try (Catalog catalog = Catalog.open(folder.resolve("ware house"))) {
      for (TableName name : List.of(new TableName("a.b", "c"), new TableName("default", "d.e"))) {
        insert(create(catalog, name), Row.of(7, name.table()));
      }
      assertThat(cli.run("scan", "a.b.c", "--format", "json").lines())
          .singleElement()
          .asString()
          .contains("\"c\"");
      assertThat(cli.run("scan", "d.e", "--format", "json").lines())
          .singleElement()
          .asString()
          .contains("\"d.e\"");
      create(catalog, new TableName("a", "b.c"));
      assertThat(cli.run("scan", "a.b.c").failure()).contains("[a, a.b]", "folder");
    }
  }

  private Table create(Catalog catalog, TableName name) {
    if (!catalog.databaseExists(name.database())) {
      catalog.createDatabase(name.database(), Map.of());
    }
    return catalog.createTable(name, table.schema(), PartitionSpec.unpartitioned(), Map.of());
  }

  @Test
  void logListsNewestFirst() {
    List<String> lines = cli.run("log", "default.t", "--format", "json").lines();
    assertThat(lines).hasSize(2);
    assertThat(lines.get(0))
        .startsWith("{\"snapshot_id\":" + second)
        .endsWith("\"parent_id\":" + first + ",\"refs\":[\"main\"]}");
    assertThat(lines.get(1)).contains("\"added_rows\":2,");
  }

  @Test
  void scanAlignsColumns() {
    assertThat(cli.run("scan", "t", "--at", first).lines())
        .containsExactly("id  v", "--  -", " 1  a", " 2  b");
  }

  @Test
  void scanTakesColumnsAndLimit() {
    assertThat(
            cli.run(
                    "scan",
                    "t",
                    "--at",
                    first,
                    "--columns",
                    "v, id",
                    "--limit",
                    "1",
                    "--format",
                    "json")
                .lines())
        .containsExactly("{\"v\":\"a\",\"id\":1}");
  }

  @Test
  void diffPairsRowsByKey() {
    assertThat(cli.run("diff", "t", first, "main", "--format", "json").lines())
        .hasSize(4)
        .containsSequence(
            "{\"_op\":\"-U\",\"id\":1,\"v\":\"a\"}", "{\"_op\":\"+U\",\"id\":1,\"v\":\"A\"}")
        .contains("{\"_op\":\"-D\",\"id\":2,\"v\":\"b\"}", "{\"_op\":\"+I\",\"id\":3,\"v\":null}");
  }

  @Test
  void keyPairsTheRowsOfAKeylessTable() throws InterruptedException {
    Table keyless =
        cli.create(
            "k", Schema.builder().required("id", Types.INT).optional("v", Types.STRING).build());
    String before = insert(keyless, Row.of(1, "a"));
    deleteWhere(keyless, Filter.all());
    insert(keyless, Row.of(1, "b"));
    assertThat(cli.run("diff", "k", before, "main", "--format", "debezium-json").lines())
        .hasSize(2);
    assertThat(
            cli.run("diff", "k", before, "main", "--key", "id", "--format", "debezium-json")
                .lines())
        .containsExactly(
            "{\"before\":{\"id\":1,\"v\":\"a\"},\"after\":{\"id\":1,\"v\":\"b\"},\"op\":\"u\"}");
  }

  @Test
  void tailPrintsCurrentRowsThenChanges() throws InterruptedException {
    Cli.Run tail = cli.run("tail", "t", "--format", "json");
    assertThat(tail.awaitLines(2))
        .containsExactlyInAnyOrder(
            "{\"_op\":\"+I\",\"id\":1,\"v\":\"A\"}", "{\"_op\":\"+I\",\"id\":3,\"v\":null}");
    insert(table, Row.of(3, "c"));
    assertThat(tail.awaitLines(4))
        .endsWith("{\"_op\":\"-U\",\"id\":3,\"v\":null}", "{\"_op\":\"+U\",\"id\":3,\"v\":\"c\"}");
    assertThat(tail.interrupt()).isEqualTo(130);
    assertThat(tail.err()).isEmpty();
  }

  @Test
  void tailFromABranchFollowsThatBranch() throws InterruptedException {
    Judge.load(table).manageSnapshots().createBranch("audit").commit();
    Cli.Run tail = cli.run("tail", "t", "--from", "audit");
    tail.awaitLines(2);
    insert(table, Row.of(7, "m"));
    try (TableWriter writer = table.newWriter("audit")) {
      writer.insert(Row.of(8, "x")).commit();
    }
    assertThat(tail.awaitLines(3)).containsExactly("op  id  v", "--  --  -", "+I   8  x");
    tail.interrupt();
  }

  @Test
  void tailOfAMetadataFileEnds() {
    String file = table.location() + "/metadata/v3.metadata.json";
    assertThat(cli.run("tail", file, "--from", first, "--format", "json").lines())
        .isEqualTo(cli.run("diff", "t", first, second, "--format", "json").lines());
  }

  @Test
  void closedPipeEndsTailQuietly() throws IOException {
    Pipe pipe = Pipe.open();
    pipe.source().close();
    StringWriter err = new StringWriter();
    try (OutputStream out = Channels.newOutputStream(pipe.sink())) {
      Streams streams =
          new Streams(
              InputStream.nullInputStream(), new Output(out), new PrintWriter(err), false, false);
      assertThat(ThawCommand.run(streams, "tail", table.location())).isEqualTo(141);
    }
    assertThat(err.toString()).isEmpty();
  }

  @Test
  void refIsATagOrATimeWithOrWithoutOffset() {
    Judge.load(table).manageSnapshots().createTag("2024", Long.parseLong(first)).commit();
    Instant time = table.snapshot(Long.parseLong(first)).timestamp();
    String local = LocalDateTime.ofInstant(time, ZoneId.systemDefault()).toString();
    String east = time.atOffset(ZoneOffset.ofHours(8)).toString();
    for (String ref :
        List.of(
            "2024",
            time.toString(),
            local,
            local.replace('T', ' '),
            east,
            east.replace("+08:00", " +0800"))) {
      assertThat(cli.run("diff", "t", first, ref, "--format", "json").lines()).as(ref).isEmpty();
    }
  }

  @Test
  void refIsATimeOrSnapshotThatOnlyTheArchiveHas() {
    String time = table.snapshot(Long.parseLong(first)).timestamp().toString();
    List<String> rows = cli.run("scan", "t", "--at", time).lines();
    List<String> changes = cli.run("diff", "t", first, "main").lines();
    table.alter().setProperty("history.expire.auto.max-snapshots", "1").commit();
    TestClock.of(table).advance(Duration.ofHours(2));
    assertThat(table.cleanup().applyRetention().snapshots()).isEqualTo(1);

    assertThat(cli.run("scan", "t", "--at", time).lines()).isEqualTo(rows);
    assertThat(cli.run("diff", "t", first, "main").lines()).isEqualTo(changes);
  }

  @Test
  void badRefSaysHowItWasUnderstood() {
    assertThat(cli.run("scan", "t", "--at", "2001-01-01").failure())
        .contains("default.t", "read as a timestamp in the zone " + ZoneId.systemDefault().getId());
    assertThat(cli.run("scan", "t", "--at", "12").failure()).contains("Snapshot 12 does not exist");
    assertThat(cli.run("scan", "t", "--at", "2999.1.15").failure()).contains("[main]");
    assertThat(cli.run("scan", "t", "--at", "2024-13-01").failure())
        .contains("is not a snapshot id", "[main]");
  }

  @Test
  void badInputGetsAMessageAndATraceOnlyOnRequest() {
    assertThat(cli.run("scan", "nope").failure()).contains("default.nope", "[t]").hasLineCount(1);
    assertThat(cli.run("scan", "nope", "--verbose").failure()).contains("\tat dev.thaw.");
    assertThat(cli.run("scan", "t", "--columns", "w").failure()).contains("no column 'w'");
    assertThat(cli.run("scan", "t", "--limit", "-1").failure()).contains("--limit");
    assertThat(cli.run("scan", "t", "--format", "debezium-json").failure())
        .contains("Only diff and tail");
    assertThat(cli.run("scan", "t", "--catalog", "colour=red").failure())
        .contains("'colour' is not a catalog option");
    assertThat(cli.run("scan", "t", "--format", "xml").status()).isEqualTo(2);
  }

  @Test
  void columnNamedLikeTheOpIsRefusedInJson() {
    String id =
        insert(cli.create("o", Schema.builder().required("_op", Types.INT).build()), Row.of(1));
    assertThat(cli.run("diff", "o", id, id, "--format", "json").failure()).contains("'_op'");
  }

  @Test
  void movedTableIsReadWithOrWithoutTheOption() throws IOException {
    String moved =
        Files.move(folder.resolve("ware house/default/t"), folder.resolve("copy")).toString();
    assertThat(cli.run("scan", moved, "--format", "json").lines()).hasSize(2);
    assertThat(cli.run("scan", moved, "--moved", "--format", "json").lines()).hasSize(2);
  }
}
