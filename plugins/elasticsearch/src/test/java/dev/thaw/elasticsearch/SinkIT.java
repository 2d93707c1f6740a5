package dev.thaw.elasticsearch;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import dev.thaw.catalog.TableName;
import dev.thaw.flink.testing.Await;
import dev.thaw.flink.testing.Jobs;
import dev.thaw.row.Row;
import dev.thaw.servers.Loopback;
import dev.thaw.table.TableWriter;
import java.io.IOException;
import java.time.LocalTime;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.apache.flink.core.execution.JobClient;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SinkIT extends SinkTestBase {
  @Test
  void aRowIsADocumentAndDifferentKeysHaveDifferentIds() throws IOException {
    options.put("hosts", Loopback.url(elasticsearch.port()));
    options.remove("ca-file");
    Await.success(
        write(
            "a STRING, b STRING, price DECIMAL(10, 2), ts TIMESTAMP(6), PRIMARY KEY (a, b) NOT"
                + " ENFORCED",
            """
            SELECT a, b, 100.00, TIMESTAMP '2025-03-01 10:00:00.000001'
            FROM (VALUES ('x_y', 'z'), ('x', 'y_z'), ('x\\', '_z'), ('"}}', U&'é\\000A')) AS v (a, b)\
            """));

    Map<String, JsonNode> documents = index.documents();
    assertThat(documents).containsOnlyKeys("x\\_y_z", "x_y\\_z", "x\\\\_\\_z", "\"}}_é\n");
    assertThat(documents.get("x_y\\_z"))
        .isEqualTo(
            JSON.readTree(
                "{\"a\":\"x\",\"b\":\"y_z\",\"price\":100.00,\"ts\":\"2025-03-01T10:00:00.000001\"}"));
    assertThat(
            JSON.readTree(elasticsearch.request("GET", "/" + index.name() + "/_mapping", ""))
                .findPath("ts")
                .path("type")
                .asText())
        .isEqualTo("date");
  }

  @Test
  void aTimeKeepsItsMilliseconds() throws IOException {
    String columns =
        "id INT PRIMARY KEY NOT ENFORCED, whole TIME(3), fine TIME(3), absent TIME(3),"
            + " nested ROW<n INT, list ARRAY<TIME(3)>, named MAP<STRING, TIME(3)>>";
    tables.executeSql("CREATE TABLE times (" + columns + ")");
    LocalTime fine = LocalTime.parse("10:00:01.234");
    try (TableWriter writer = catalog.loadTable(TableName.parse("times")).newWriter()) {
      Row nested = Row.of(7, List.of(fine), Map.of("k", fine));
      writer.insert(Row.of(1, LocalTime.of(10, 0), fine, null, nested)).commit();
    }
    Await.success(write(columns, "SELECT * FROM times"));

    assertThat(index.documents().get("1"))
        .isEqualTo(
            JSON.readTree(
                """
                {"id": 1, "whole": "10:00:00", "fine": "10:00:01.234", "absent": null,
                 "nested": {"n": 7, "list": ["10:00:01.234"], "named": {"k": "10:00:01.234"}}}
                """));
  }

  @Test
  void theIndexEndsEqualToTheTableThroughRejectionsAndLostReplies() throws IOException {
    Random changes = new Random(1);
    for (int commit = 0; commit < 25; commit++) {
      String value = "v" + commit + "x".repeat(commit % 2 * 150);
      commit(
          writer ->
              changes
                  .ints(12, 0, 16)
                  .forEach(
                      id -> {
                        if (changes.nextInt(4) == 0) {
                          writer.delete(Row.of(id, value));
                        } else {
                          writer.insert(Row.of(id, value));
                        }
                      }));
    }
    List<String> requests = new CopyOnWriteArrayList<>();
    AtomicInteger turn = new AtomicInteger();
    gateway.intercept(
        (body, real) -> {
          requests.add(body);
          return switch (turn.getAndIncrement() % 12) {
            case 1 -> new Gateway.Reply(429, "{}");
            case 3, 9 -> withFirstItemRejected(body, real);
            case 5 -> new Gateway.Reply(503, "{}");
            case 7 -> throw new IOException("The reply is lost: " + real.apply(body));
            default -> real.apply(body);
          };
        });
    options.keySet().removeAll(Set.of("username", "password"));
    options.put("api-key", Gateway.API_KEY);
    options.putAll(
        Map.of(
            "sink.parallelism",
            "3",
            "sink.bulk-flush.max-actions",
            "8",
            "sink.bulk-flush.max-size",
            "1500 b"));

    Await.success(write(wholeHistory()));

    assertThat(indexed())
        .isNotEmpty()
        .containsExactlyInAnyOrderElementsOf(table.newScan().rows().toList());
    assertThat(requests)
        .hasSizeGreaterThan(12)
        .allMatch(body -> body.length() <= 1500)
        .allMatch(body -> body.lines().filter(line -> line.contains("\"_id\"")).count() <= 8);
  }

  /** As when one shard is busy: the request succeeds, and so do the other items. */
  private static Gateway.Reply withFirstItemRejected(
      String body, Function<String, Gateway.Reply> real) throws IOException {
    String kind = body.startsWith("{\"delete\"") ? "delete" : "index";
    String rest =
        body.lines()
            .skip(kind.equals("delete") ? 1 : 2)
            .map(line -> line + "\n")
            .collect(Collectors.joining());
    ArrayNode items = JSON.createArrayNode();
    items
        .addObject()
        .putObject(kind)
        .put("status", 429)
        .putObject("error")
        .put("type", "es_rejected_execution_exception");
    if (!rest.isEmpty()) {
      JSON.readTree(real.apply(rest).body()).path("items").forEach(items::add);
    }
    return new Gateway.Reply(200, "{\"items\":" + items + "}");
  }

  @Test
  void aCheckpointSendsWhatIsQueuedAndWaitsWhileElasticsearchAnswers429() throws IOException {
    String block = "{\"index.blocks.read_only_allow_delete\":%s}";
    elasticsearch.request(
        "PUT", "/" + index.name(), "{\"settings\":" + block.formatted(true) + "}");
    AtomicInteger rejections = new AtomicInteger();
    gateway.intercept(
        (body, real) -> {
          Gateway.Reply reply = real.apply(body);
          rejections.addAndGet(reply.body().contains("\"status\":429") ? 1 : 0);
          return reply;
        });
    options.put("sink.bulk-flush.interval", "1 d");
    commit(writer -> writer.insert(Row.of(1, "a")));
    JobClient job = write(STREAM);
    // Each checkpoint before the row arrives completes, and the first one after it cannot.
    CompletableFuture<?> checkpoint =
        CompletableFuture.runAsync(
            () -> {
              while (rejections.get() == 0) {
                Jobs.checkpoint(job);
              }
            },
            task -> new Thread(task).start());

    Await.until(job, "the row has been rejected three times", () -> rejections.get() >= 3);
    assertThat(checkpoint).isNotDone();
    elasticsearch.request("PUT", "/" + index.name() + "/_settings", block.formatted(false));
    checkpoint.join();

    assertThat(indexed()).containsExactly(Row.of(1, "a"));
  }

  @Test
  void aRequestThatArrivesAfterItWasGivenUpChangesNothing() {
    commit(writer -> writer.insert(Row.of(1, "old")).insert(Row.of(2, "old")));
    CompletableFuture<Supplier<Gateway.Reply>> delayed = new CompletableFuture<>();
    gateway.intercept(
        (body, real) -> {
          if (delayed.complete(() -> real.apply(body))) {
            new CountDownLatch(1).await();
          }
          return real.apply(body);
        });
    options.putAll(Map.of("socket.timeout", "2 s", "sink.parallelism", "1"));
    Await.success(write("SELECT * FROM t"));
    // Another job, as after a restart.
    String start = "'start-snapshot-id'='" + table.currentSnapshot().orElseThrow().id() + "'";
    commit(writer -> writer.insert(Row.of(1, "new")).delete(Row.of(2, "old")));
    Await.success(write(history(start)));

    assertThat(delayed.join().get().body()).contains("version_conflict");
    assertThat(indexed()).containsExactly(Row.of(1, "new"));
  }

  @Test
  void aDocumentFromAWriterWithAFasterClockIsReplacedInTheEnd() {
    AtomicBoolean first = new AtomicBoolean(true);
    gateway.intercept(
        (body, real) -> {
          if (first.getAndSet(false)) {
            var unused =
                real.apply(
                    Pattern.compile("(?<=\"version\":)\\d+")
                        .matcher(body.replace("mine", "theirs"))
                        .replaceAll(
                            version -> Long.toString(Long.parseLong(version.group()) + 500_000)));
          }
          return real.apply(body);
        });
    Await.success(write("VALUES (1, 'mine')"));
    assertThat(indexed()).containsExactly(Row.of(1, "mine"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"all", "upsert"})
  void aConsumerThatStartsInMidHistoryDeletesDocumentsThatItNeverWrote(String mode)
      throws IOException {
    long middle =
        commit(
            writer ->
                writer
                    .insert(Row.of(1, "a"))
                    .insert(Row.of(2, "a"))
                    .insert(Row.of(3, "a"))
                    .insert(Row.of(4, "a")));
    for (int id = 1; id <= 3; id++) {
      elasticsearch.request(
          "PUT", "/" + index.name() + "/_doc/" + id, "{\"id\":" + id + ",\"v\":\"a\"}");
    }
    commit(writer -> writer.delete(Row.of(1, "a")).insert(Row.of(2, "b")).delete(Row.of(4, "a")));

    Await.success(
        write(history("'start-snapshot-id'='" + middle + "', 'changelog-mode'='" + mode + "'")));

    assertThat(indexed()).containsExactlyInAnyOrder(Row.of(2, "b"), Row.of(3, "a"));
  }

  @Test
  void aRowThatLeavesAFilterLeavesTheIndex() {
    commit(writer -> writer.insert(Row.of(1, "shown")).insert(Row.of(2, "hidden")));
    commit(writer -> writer.insert(Row.of(1, "hidden")).insert(Row.of(2, "shown")));
    Await.success(write(wholeHistory() + " WHERE v <> 'hidden'"));
    assertThat(indexed()).containsExactly(Row.of(2, "shown"));
  }
}
