package dev.thaw.examples.pgbench;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.thaw.catalog.Catalog;
import dev.thaw.testing.Judge;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Runs the example as its command does, on the packaged jars. */
class PgbenchIT {
  @Test
  void postgresTheTableAndTheChangelogHoldTheSameRows(@TempDir Path folder) throws IOException {
    Optional<PostgresPrograms> programs = PostgresPrograms.find();
    if (programs.isEmpty() && !"true".equals(System.getenv("CI"))) {
      System.err.println("Skipping the pgbench example. " + PostgresPrograms.MISSING);
      assumeTrue(false, PostgresPrograms.MISSING);
    }
    assertThat(programs).as(PostgresPrograms.MISSING).isPresent();
    SqlJobs jobs = new SqlJobs(Path.of(System.getProperty("thaw.root")), folder);

    Comparison comparison;
    Changelog.Counts counts;
    try (Cleanup cleanup = new Cleanup()) {
      PgbenchExample example = new PgbenchExample(jobs, cleanup, System.out::println);
      comparison = example.run(programs.orElseThrow());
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
