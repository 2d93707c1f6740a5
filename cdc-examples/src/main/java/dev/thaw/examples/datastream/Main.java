package dev.thaw.examples.datastream;

import dev.thaw.catalog.Catalog;
import dev.thaw.catalog.TableName;
import dev.thaw.examples.flink.EmbeddedFlink;
import dev.thaw.partition.PartitionSpec;
import dev.thaw.row.Row;
import dev.thaw.schema.Schema;
import dev.thaw.schema.Types;
import dev.thaw.servers.TemporaryFolder;
import dev.thaw.servers.Wait;
import dev.thaw.table.Table;
import dev.thaw.table.TableWriter;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/** Runs {@link MaskedCopy} in a temporary folder while the customers change, and shows the copy. */
public final class Main {
  private static final Schema CUSTOMER =
      Schema.builder()
          .required("id", Types.LONG)
          .optional("email", Types.STRING)
          .primaryKey("id")
          .build();
  private static final TableName CUSTOMERS = new TableName("shop", "customers");
  private static final TableName MASKED = new TableName("shop", "masked_customers");

  private Main() {}

  public static void main(String[] args) throws Exception {
    try (TemporaryFolder warehouse = TemporaryFolder.create("thaw-datastream-")) {
      run(warehouse.path(), System.out::println);
    }
  }

  static void run(Path warehouse, Consumer<String> output) throws Exception {
    try (Catalog catalog = Catalog.open(warehouse)) {
      catalog.createDatabase("shop", Map.of());
      Table customers =
          catalog.createTable(CUSTOMERS, CUSTOMER, PartitionSpec.unpartitioned(), Map.of());
      catalog.createTable(MASKED, CUSTOMER, PartitionSpec.unpartitioned(), Map.of());

      StreamExecutionEnvironment env =
          StreamExecutionEnvironment.createLocalEnvironment(
              2, Configuration.fromMap(EmbeddedFlink.settings()));
      MaskedCopy.addTo(env, catalog.loader(CUSTOMERS), catalog.loader(MASKED));
      JobClient job = env.executeAsync("masked copy");
      CompletableFuture<?> end = job.getJobExecutionResult();

      try (TableWriter writer = customers.newWriter()) {
        writer.insert(Row.of(1L, "one@example.com")).insert(Row.of(2L, "two@example.org")).commit();
        output.accept(
            "Two customers sign up: "
                + awaitCopy(
                    catalog,
                    end,
                    Set.of(Row.of(1L, "***@example.com"), Row.of(2L, "***@example.org"))));
        writer.insert(Row.of(1L, "one@example.net")).delete(Row.of(2L, null)).commit();
        output.accept(
            "One moves, one leaves: "
                + awaitCopy(catalog, end, Set.of(Row.of(1L, "***@example.net"))));
      } finally {
        if (!end.isDone()) {
          job.cancel().thenCompose(cancelling -> end.handle((result, cancelled) -> job)).join();
        }
      }
    }
  }

  /** The rows of the copy, once they are the expected ones. */
  private static List<Row> awaitCopy(Catalog catalog, CompletableFuture<?> end, Set<Row> expected)
      throws IOException {
    Wait.until(
        "the copy holds " + expected,
        () -> {
          // Throws if the job has failed.
          end.getNow(null);
          List<Row> rows = copy(catalog);
          return rows.size() == expected.size() && rows.containsAll(expected);
        });
    return copy(catalog);
  }

  private static List<Row> copy(Catalog catalog) {
    Stream<Row> rows = catalog.loadTable(MASKED).newScan().rows();
    return rows.sorted(Comparator.comparing(Row::toString)).toList();
  }
}
