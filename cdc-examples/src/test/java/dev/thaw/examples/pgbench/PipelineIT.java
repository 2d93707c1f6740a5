package dev.thaw.examples.pgbench;

import static org.assertj.core.api.Assertions.assertThat;

import dev.thaw.catalog.Catalog;
import dev.thaw.internal.TableAccess;
import dev.thaw.io.Storage;
import dev.thaw.io.StorageProvider;
import dev.thaw.servers.Elasticsearch;
import dev.thaw.servers.Minio;
import dev.thaw.servers.Postgres;
import dev.thaw.table.Table;
import dev.thaw.testing.Judge;
import dev.thaw.testing.Servers;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.StaticTableOperations;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.inmemory.InMemoryFileIO;
import org.apache.iceberg.inmemory.InMemoryInputFile;
import org.apache.iceberg.io.InputFile;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/**
 * The Elasticsearch example, which has all of the pgbench example in it. It runs on what {@code
 * docker-compose.yml} runs on: the same SQL and jars, S3 through Flink's plugin, and a JDBC
 * catalog.
 */
@Timeout(1200)
class PipelineIT {
  private final Checkout checkout = new Checkout(Path.of(System.getProperty("thaw.root")));

  @Test
  void postgresTheTableTheChangelogAndTheIndexHoldTheSameRows(@TempDir Path folder)
      throws IOException {
    long processes = ProcessHandle.current().children().count();
    try (Resources resources = new Resources()) {
      Progress progress = new Progress(System.out::println);
      Postgres postgres = resources.open(Servers::postgres);
      Minio minio = resources.open(Servers::minio);
      Elasticsearch elasticsearch = resources.open(() -> Elasticsearch.start(checkout.root()));
      PgbenchExample pgbench =
          new PgbenchExample(
              checkout, folder, postgres, onS3(postgres, minio, resources), resources, progress);

      Comparison comparison =
          new ElasticsearchExample(checkout, pgbench, elasticsearch, progress).run();

      assertThat(comparison.agrees()).as(comparison::report).isTrue();
      assertThat(comparison.postgres().size()).isGreaterThan(99_000);
      assertThat(comparison.index().size()).isEqualTo(comparison.postgres().size());
      ChangelogReplay.Counts counts = pgbench.counts();
      assertThat(List.of(counts.updates(), counts.deletes(), counts.reinserts()))
          .allMatch(count -> count > 0);
      assertThat(Comparison.differences(comparison.postgres(), judged(pgbench.table(), minio)))
          .as("rows that Iceberg's library reads differently")
          .isEmpty();
    }
    assertThat(ProcessHandle.current().children().count()).isEqualTo(processes);
  }

  private ExampleCatalog onS3(Postgres postgres, Minio minio, Resources resources)
      throws IOException {
    postgres.sql("CREATE DATABASE catalog");
    String sql = checkout.sql("elasticsearch/catalog.sql", postgres);
    Map<String, String> options = new HashMap<>(minio.catalogOptions(minio.port()));
    Pattern.compile("'(.+)' = '(.+)'")
        .matcher(sql)
        .results()
        .forEach(option -> options.put(option.group(1), option.group(2)));
    options.remove("type");
    return new ExampleCatalog(
        sql,
        resources.open(() -> Catalog.open(options, Storage.local())),
        minio.flinkConfiguration(minio.port()));
  }

  /** Iceberg's library gets the bytes of each file that it asks for. */
  private static List<Account> judged(Table table, Minio minio) {
    Storage s3 = StorageProvider.extend(Storage.local(), minio.catalogOptions(minio.port()));
    InMemoryFileIO files =
        new InMemoryFileIO() {
          @Override
          public InputFile newInputFile(String location) {
            return new InMemoryInputFile(location, s3.readAll(location));
          }
        };
    BaseTable judged =
        new BaseTable(
            new StaticTableOperations(TableAccess.handle(table).refreshVersion().file(), files),
            "accounts");
    return Judge.rows(judged.schema(), IcebergGenerics.read(judged).build()).stream()
        .map(Account::of)
        .toList();
  }
}
