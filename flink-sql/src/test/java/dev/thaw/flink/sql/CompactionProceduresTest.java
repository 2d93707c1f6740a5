package dev.thaw.flink.sql;

import static dev.thaw.internal.snapshot.manifest.ContentFile.Content.DATA;
import static dev.thaw.internal.snapshot.manifest.ContentFile.Content.EQUALITY_DELETES;
import static dev.thaw.testing.Compactions.files;
import static org.assertj.core.api.Assertions.assertThat;

import dev.thaw.flink.testing.Jobs;
import dev.thaw.flink.testing.SharedCluster;
import dev.thaw.row.Row;
import dev.thaw.testing.Edits;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.flink.client.program.StreamContextEnvironment;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.core.execution.DefaultExecutorServiceLoader;
import org.apache.flink.runtime.client.JobStatusMessage;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class CompactionProceduresTest extends SqlTestBase {
  @AfterEach
  void forgetContext() {
    StreamContextEnvironment.unsetAsContext();
  }

  private void createTable() {
    run(
        "CREATE DATABASE db",
        "CREATE TABLE db.t (id BIGINT, region STRING, v INT, PRIMARY KEY (id) NOT ENFORCED)"
            + " PARTITIONED BY (region)");
    for (int round = 0; round < 3; round++) {
      int v = round;
      commit(
          "db.t",
          writer ->
              Stream.of("eu", "us", "af")
                  .forEach(
                      region ->
                          LongStream.range(v, v + 2)
                              .forEach(
                                  id ->
                                      writer.insert(
                                          Row.of(region.charAt(0) * 10 + id, region, v)))));
    }
  }

  @Test
  void rewritesAndConvertsInAJobThatWaitsForNoCheckpoint() {
    Configuration configuration = Jobs.withManualCheckpoints(folder.resolve("state"));
    session(configuration);
    // As Flink's SQL client does. Without it, a procedure's job runs in a cluster of its own.
    StreamContextEnvironment.setAsContext(
        new DefaultExecutorServiceLoader(),
        configuration,
        getClass().getClassLoader(),
        false,
        false);
    createTable();
    List<Row> rows = judged("db.t");

    assertThat(
            query(
                    "CALL sys.rewrite_data_files(`table` => 'db.t', options => 'min-input-files=2,"
                        + " memory-budget=1mb', `where` => 'region IN (''eu'', ''us'')')")
                .get(0))
        .matches("\\+I\\[6, 2, \\d+, 0, 0]");
    assertThat(files(table("db.t"), DATA)).hasSize(2 + 3);
    JobStatusMessage job =
        SharedCluster.cluster().listJobs().join().stream()
            .filter(listed -> listed.getJobName().equals("Rewrite data files of db.t"))
            .findFirst()
            .orElseThrow();
    assertThat(
            SharedCluster.cluster()
                .getArchivedExecutionGraph(job.getJobId())
                .join()
                .getVerticesTopologically())
        .anyMatch(vertex -> vertex.getName().contains("Work") && vertex.getParallelism() == 2);
    assertThat(query("CALL sys.convert_equality_deletes('db.t')")).containsExactly("+I[2, 2]");
    assertThat(files(table("db.t"), EQUALITY_DELETES)).isEmpty();
    assertThat(judged("db.t")).containsExactlyInAnyOrderElementsOf(rows);

    assertThat(
            query(
                    "CALL sys.rewrite_data_files('db.t', 'sort', 'id DESC',"
                        + " 'rewrite-all=true,partial-progress.enabled=true')")
                .get(0))
        .matches("\\+I\\[5, 3, \\d+, 0, 2]");
    assertThat(
            judged("db.t").stream().filter(row -> row.get(1).equals("eu")).map(row -> row.get(0)))
        .containsExactly(1013L, 1012L, 1011L, 1010L);
    assertThat(query("CALL sys.rewrite_data_files('db.t')")).containsExactly("+I[0, 0, 0, 0, 0]");
  }

  @Test
  void saysWhatIsWrong() {
    batchSession();
    createTable();
    assertRefused("CALL sys.rewrite_data_files('db.t', 'zip')")
        .contains("db.t", "'strategy' is 'zip'");
    assertRefused("CALL sys.rewrite_data_files('db.t', 'binpack', 'id')")
        .contains("alone takes a 'sort_order'");
    assertRefused("CALL sys.rewrite_data_files(`table` => 'db.t', options => 'rewrite-all')")
        .contains("Write it like");
    assertRefused("CALL sys.rewrite_data_files(`table` => 'db.t', `where` => 'id + 1 = 2')")
        .contains("db.t", "expected a comparison");
    assertRefused("CALL sys.convert_equality_deletes('db.t', 'nope')").contains("db.t", "nope");

    String damaged = files(table("db.t"), DATA).get(0).location();
    Edits.overwrite(Path.of(damaged), new byte[100]);
    assertRefused("CALL sys.rewrite_data_files(`table` => 'db.t', options => 'rewrite-all=true')")
        .contains("db.t", damaged)
        .doesNotContain("The job '");
    assertThat(table("db.t").snapshots()).hasSize(3);
  }
}
