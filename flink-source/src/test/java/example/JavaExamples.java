package example;

import dev.thaw.catalog.Catalog;
import dev.thaw.catalog.TableName;
import dev.thaw.filter.Filter;
import dev.thaw.flink.sink.ThawSink;
import dev.thaw.flink.source.ThawSource;
import dev.thaw.partition.PartitionSpec;
import dev.thaw.row.Change;
import dev.thaw.row.Row;
import dev.thaw.schema.Schema;
import dev.thaw.schema.Types;
import dev.thaw.table.Table;
import dev.thaw.table.TableWriter;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.data.RowData;

/** The examples of the Java API's page. A separate project builds them too, so no test library. */
public final class JavaExamples {
  private JavaExamples() {}

  public static void main(String[] arguments) throws Exception {
    Map<String, String> loopback =
        Map.of(
            "rest.bind-address",
            "127.0.0.1",
            "jobmanager.bind-host",
            "127.0.0.1",
            "taskmanager.bind-host",
            "127.0.0.1");
    run(
        Path.of(arguments[0]),
        StreamExecutionEnvironment.getExecutionEnvironment(Configuration.fromMap(loopback)));
  }

  /** Returns the table that the job wrote. Fails if an example does not give what the page says. */
  public static Table run(Path warehouse, StreamExecutionEnvironment env) throws Exception {
    Catalog catalog = useTables(warehouse);
    Schema schema = catalog.loadTable(new TableName("shop", "orders")).schema();
    Table mirror =
        catalog.createTable(
            new TableName("shop", "mirror"), schema, PartitionSpec.unpartitioned(), Map.of());

    addMirror(env, catalog);
    JobClient job = env.executeAsync();
    try {
      while (mirror.currentSnapshot().isEmpty() && !job.getJobStatus().get().isTerminalState()) {
        Thread.sleep(100);
      }
    } finally {
      job.cancel().get();
    }
    expect("[[1, paid]]", mirror.newScan().rows().toList());
    return mirror;
  }

  private static Catalog useTables(Path warehouse) {
    Catalog catalog = Catalog.open(warehouse);
    catalog.createDatabase("shop", Map.of());
    Schema schema =
        Schema.builder()
            .required("id", Types.LONG)
            .optional("status", Types.STRING)
            .primaryKey("id")
            .build();
    TableName name = new TableName("shop", "orders");
    Table table =
        catalog.createTable(name, schema, PartitionSpec.parse(schema, "bucket(4, id)"), Map.of());

    long first;
    long second;
    try (TableWriter writer = table.newWriter()) {
      writer.insert(Row.of(1L, "new")).insert(Row.of(2L, "new"));
      first = writer.commit().orElseThrow().id();
      writer.insert(Row.of(1L, "paid")).delete(Row.of(2L, null));
      second = writer.commit().orElseThrow().id();
    }

    // [1]
    List<Row> paid =
        table.newScan().select("id").filter(Filter.equal("status", "paid")).rows().toList();
    // -U[1, new], +U[1, paid], -D[2, new]
    List<Change> changes = table.newDiff(first, second).changes().toList();

    expect("[[1]]", paid);
    expect("[-U[1, new], +U[1, paid], -D[2, new]]", changes);
    return catalog;
  }

  private static void addMirror(StreamExecutionEnvironment env, Catalog catalog) {
    env.enableCheckpointing(1000);
    DataStream<RowData> changes =
        ThawSource.forRowData(catalog.loader(new TableName("shop", "orders")))
            .streaming(true)
            .option("consumer-id", "mirror")
            .uid("orders")
            .build(env);
    ThawSink.forRowData(changes, catalog.loader(new TableName("shop", "mirror")))
        .uid("mirror")
        .append();
  }

  private static void expect(String expected, List<?> actual) {
    if (!actual.toString().equals(expected)) {
      throw new AssertionError("Expected " + expected + " but got " + actual);
    }
  }
}
