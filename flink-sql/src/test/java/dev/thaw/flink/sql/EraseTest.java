package dev.thaw.flink.sql;

import static org.assertj.core.api.Assertions.assertThat;

import dev.thaw.filter.Filter;
import dev.thaw.flink.testing.Await;
import dev.thaw.flink.testing.Jobs;
import dev.thaw.row.Row;
import dev.thaw.testing.Residue;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.apache.flink.core.execution.JobClient;
import org.junit.jupiter.api.Test;

class EraseTest extends SqlTestBase {
  private static final String CALL = "CALL sys.erase(`table` => 'people', `where` => 'id = 42'";

  @Test
  void erasesBesideARunningSinkAndLetsItsConsumerSeeTheDelete() {
    session(Jobs.withCheckpointsEvery(Duration.ofMillis(100), folder.resolve("checkpoints")));
    Path spill = folder.resolve("spill");
    spill.toFile().mkdir();
    String columns =
        " (id INT PRIMARY KEY NOT ENFORCED, email STRING) WITH ('monitor-interval'='50 ms'";
    run(
        "CREATE TABLE feed" + columns + ")",
        "CREATE TABLE people"
            + columns
            + ", 'partitioning'='email', 'write.upsert.deletes'='position')",
        "CREATE TABLE copy" + columns + ")");
    String spilling = "'spill-directory'='" + spill + "'";
    JobClient sink =
        start(
            "INSERT INTO people /*+ OPTIONS("
                + spilling
                + ") */ SELECT * FROM feed /*+ OPTIONS('streaming'='true') */");
    JobClient consumer =
        start(
            "INSERT INTO copy SELECT * FROM people /*+ OPTIONS('streaming'='true',"
                + " 'consumer-id'='c', "
                + spilling
                + ") */");
    for (String email : List.of("secret1", "secret2", "secret3")) {
      commit("feed", writer -> writer.insert(Row.of(42, email)).insert(Row.of(1, "a")));
      Await.until(consumer, "the row is copied", () -> judged("copy").contains(Row.of(42, email)));
    }
    assertThat(query(CALL + ", dry_run => true)"))
        .singleElement()
        .asString()
        .startsWith("+I[1, ")
        .contains("[c]");

    assertRefused(CALL + ")").contains("default.people", "consumers c", "force");
    Await.until(consumer, "the delete is copied", () -> judged("copy").size() == 1);
    Await.until(
        consumer,
        "the consumer is past it",
        () ->
            table("people")
                .cleanup()
                .newErasure(Filter.equal("id", 42))
                .dryRun()
                .consumers()
                .isEmpty());
    assertThat(query(CALL + ", force => true)"))
        .singleElement()
        .asString()
        .endsWith("[], [], [], false]");
    assertThat(Residue.of("secret", Path.of(table("people").location()))).isEmpty();
    assertThat(Residue.of("secret", spill)).isEmpty();

    commit("feed", writer -> writer.insert(Row.of(1, "b")).insert(Row.of(2, "c")));
    Await.until(sink, "the sink goes on", () -> judged("people").size() == 2);
    Await.until(consumer, "the consumer goes on", () -> judged("copy").size() == 2);
    assertThat(judged("copy")).containsExactlyInAnyOrder(Row.of(1, "b"), Row.of(2, "c"));
  }

  private JobClient start(String sql) {
    return tables.executeSql(sql).getJobClient().orElseThrow();
  }

  @Test
  void refusesAConditionThatItCannotTakeExactly() {
    run("CREATE TABLE people (id INT)");
    assertRefused("CALL sys.erase('people', 'id = 4.5')").contains("default.people", "4.5");
    assertRefused("CALL sys.erase('people', CAST(NULL AS STRING))").contains("'where' is NULL");
  }
}
