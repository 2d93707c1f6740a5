package dev.thaw.examples.pgbench;

import static org.assertj.core.api.Assertions.assertThat;

import dev.thaw.catalog.Catalog;
import dev.thaw.servers.PostgresPrograms;
import dev.thaw.testing.Judge;
import dev.thaw.testing.Servers;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Runs the example as its command does, on the packaged jars. */
class PgbenchIT {
  @Test
  void postgresTheTableAndTheChangelogHoldTheSameRows(@TempDir Path folder) throws IOException {
    PostgresPrograms programs =
        Servers.installed(PostgresPrograms.find(), PostgresPrograms.MISSING);
    SqlJobs jobs = new SqlJobs(Path.of(System.getProperty("thaw.root")), folder);

    Comparison comparison;
    Changelog.Counts counts;
    try (Cleanup cleanup = new Cleanup()) {
      PgbenchExample example = new PgbenchExample(jobs, cleanup, System.out::println);
      comparison = example.run(programs);
      counts = example.counts();
    }

    assertThat(comparison.agrees()).as(comparison::report).isTrue();
    assertThat(comparison.postgres().size()).isGreaterThan(99_000);
    assertThat(List.of(counts.updates(), counts.deletes(), counts.reinserts()))
        .allMatch(count -> count > 0);
    List<Account> judged =
        Judge.rows(Catalog.open(jobs.warehouse()).loadTable(PgbenchExample.ACCOUNTS)).stream()
            .map(Account::of)
            .toList();
    assertThat(Comparison.differences(comparison.postgres(), judged))
        .as("rows that Iceberg's library reads differently")
        .isEmpty();
    assertThat(ProcessHandle.current().descendants()).isEmpty();
  }
}
