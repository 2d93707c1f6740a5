package dev.thaw.elasticsearch;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.thaw.flink.testing.Await;
import dev.thaw.flink.testing.Jobs;
import dev.thaw.row.Row;
import java.io.IOException;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.flink.configuration.StateRecoveryOptions;
import org.apache.flink.core.execution.JobClient;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SinkFailuresIT extends SinkTestBase {
  private static final String ROW = "VALUES (1, 'a')";

  @Test
  void oneRefusedItemFailsTheJobAndIsNamed() throws IOException {
    elasticsearch.request(
        "PUT", "/" + index.name(), "{\"mappings\":{\"properties\":{\"v\":{\"type\":\"long\"}}}}");
    options.put("sink.parallelism", "1");
    assertThat(Await.failure(write("VALUES (1, '1'), (2, 'two'), (3, '3')")))
        .contains(index.name(), "document '2' got status 400", "failed to parse field [v]");
  }

  @Test
  void aWrongPasswordFailsAtOnceAndIsNotShown() {
    options.put("password", "not-the-one");
    assertThat(Await.failure(write(ROW)))
        .contains("401", "Check 'username' and 'password'")
        .doesNotContain("not-the-one");
  }

  @Test
  void credentialsThatHaveWorkedOutlastANodeThatIsStarting() {
    AtomicInteger turn = new AtomicInteger();
    gateway.intercept(
        (body, real) ->
            turn.getAndIncrement() == 1 ? new Gateway.Reply(401, "{}") : real.apply(body));
    options.putAll(Map.of("sink.parallelism", "1", "sink.bulk-flush.max-actions", "1"));
    Await.success(write("VALUES (1, 'a'), (2, 'b')"));
    assertThat(indexed()).containsExactlyInAnyOrder(Row.of(1, "a"), Row.of(2, "b"));
  }

  @Test
  void aRestoreAfterExpiryRemovesADocumentWrittenPastTheCheckpoint() {
    String stream = STREAM.replace("OPTIONS(", "OPTIONS('consumer-id'='search', ");
    options.put("sink.bulk-flush.interval", "50 ms");
    commit(rows -> rows.insert(Row.of(1, "a")));
    JobClient first = write(stream);
    Await.until(first, "the row is indexed", () -> indexed().size() == 1);
    String checkpoint = Jobs.checkpoint(first);
    commit(rows -> rows.insert(Row.of(2, "short-lived")));
    Await.until(first, "the second row is indexed", () -> indexed().size() == 2);
    Jobs.cancel(first);
    commit(rows -> rows.delete(Row.of(2, "short-lived")));
    commit(rows -> rows.insert(Row.of(1, "b")));
    table.cleanup().newExpiry().olderThan(Instant.now().plusSeconds(60)).retainLast(1).commit();

    tables.getConfig().set(StateRecoveryOptions.SAVEPOINT_PATH, checkpoint);
    JobClient second = write(stream);

    Await.until(
        second, "the index equals the table", () -> indexed().equals(List.of(Row.of(1, "b"))));
  }

  @Test
  void anUnknownCertificateGetsNoRequest() {
    options.remove("ca-file");
    assertThat(Await.failure(write(ROW))).contains("certificate is not trusted", "'ca-file'");
    assertThat(indexed()).isEmpty();
  }

  @Test
  void aServerThatStaysBusyFailsTheJob() {
    gateway.intercept((body, real) -> new Gateway.Reply(429, "{}"));
    options.put("sink.retry-timeout", "200 ms");
    assertThat(Await.failure(write(ROW))).contains(index.name(), "'sink.retry-timeout'", "429");
  }

  @Test
  void aReplyWithoutTheItemsIsNoSuccess() {
    gateway.intercept((body, real) -> new Gateway.Reply(200, "<html>Sign in</html>"));
    assertThat(Await.failure(write(ROW))).contains("is not that of a bulk request");
  }

  @Test
  void aRowThatCannotBeADocumentIsNamed() {
    assertThat(Await.failure(write("id STRING PRIMARY KEY NOT ENFORCED", "VALUES ('')")))
        .contains("an id has 1 to 512 bytes");
    options.put("sink.bulk-flush.max-size", "1 kb");
    assertThat(Await.failure(write("VALUES (7, REPEAT('x', 1000))")))
        .contains("document '7'", "Raise 'sink.bulk-flush.max-size'");
  }

  @Test
  void aTableNeedsAKeyThatCanBeAnId() {
    assertThatThrownBy(() -> write("id INT, v STRING", ROW))
        .hasStackTraceContaining("Declare PRIMARY KEY");
    assertThatThrownBy(() -> write("id DOUBLE PRIMARY KEY NOT ENFORCED, v STRING", ROW))
        .hasStackTraceContaining("Key column 'id'");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          hosts                       | 127.0.0.1:9200     | 'hosts' must be like
          hosts                       | http://127.0.0.1:1 | 'ca-file' has no effect
          api-key                     | a2V5               | not both
          sink.bulk-flush.max-actions | 0                  | must be from 1
          socket.timeout              | 0 s                | must be from 1 ms
          idnex                       | x                  | Unsupported options
          """)
  void aBadOptionIsRefusedBeforeTheJob(String key, String value, String message) {
    options.put(key, value);
    assertThatThrownBy(() -> write(ROW)).hasStackTraceContaining(message);
  }
}
