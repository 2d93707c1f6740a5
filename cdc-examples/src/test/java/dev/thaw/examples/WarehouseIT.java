package dev.thaw.examples;

import static org.assertj.core.api.Assertions.assertThat;

import dev.thaw.catalog.Catalog;
import dev.thaw.catalog.TableName;
import dev.thaw.row.Row;
import dev.thaw.table.Table;
import dev.thaw.table.TableWriter;
import dev.thaw.testing.Judge;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.time.Instant;
import java.time.LocalDate;
import java.util.List;
import java.util.Random;
import java.util.function.LongFunction;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

@Timeout(300)
class WarehouseIT {
  private static final String DATABASE = "warehouse_example";

  private final Random random = new Random(7);
  private Catalog catalog;

  @Test
  void eachLayerEndsEqualToTheBatchQuery(@TempDir Path warehouse) throws Exception {
    catalog = Catalog.open(warehouse);
    try (ThawSql layers = ThawSql.ofExample(warehouse, "warehouse/layers.sql")) {
      layers.runUntil(
          () ->
              catalog.tableExists(new TableName(DATABASE, "daily_revenue"))
                  && table("daily_revenue").newScan().rows().count() == 3);
      for (int round = 0; round < 4; round++) {
        int commits = table("order_details").snapshots().size();
        changeCustomersAndOrders();
        changeCustomersAndOrders();
        layers.runUntil(() -> table("order_details").snapshots().size() > commits);
      }
      // The batch queries go on the raw tables only, and into tables that Iceberg's library reads.
      ThawSql.of(
              warehouse,
              """
              USE warehouse_example;
              CREATE TABLE batch_details AS
              SELECT o.id, region, amount, order_date FROM orders o, customers c WHERE c.id = customer_id;
              CREATE TABLE batch_revenue AS
              SELECT order_date, region, COUNT(*) AS n, SUM(amount) AS total FROM batch_details GROUP BY order_date, region\
              """)
          .rows();
      Instant deadline = Instant.now().plusSeconds(120);
      layers.runUntil(
          () ->
              (agree("order_details", "batch_details") && agree("daily_revenue", "batch_revenue"))
                  || Instant.now().isAfter(deadline));
    }

    assertThat(Judge.rows(table("order_details")))
        .hasSizeGreaterThan(20)
        .containsExactlyInAnyOrderElementsOf(Judge.rows(table("batch_details")));
    assertThat(Judge.rows(table("daily_revenue")))
        .containsExactlyInAnyOrderElementsOf(Judge.rows(table("batch_revenue")));
  }

  /** Customers move and leave; orders change their customer, their day and their amount, and go. */
  private void changeCustomersAndOrders() {
    change("customers", 4, 8, id -> Row.of(id, List.of("eu", "us", "asia").get(random.nextInt(3))));
    change(
        "orders",
        40,
        80,
        id ->
            Row.of(
                id,
                random.nextLong(8),
                random.nextInt(10) == 0 ? null : BigDecimal.valueOf(random.nextInt(10_000), 2),
                LocalDate.of(2025, 3, 1 + random.nextInt(12))));
  }

  private void change(String name, int changes, int keys, LongFunction<Row> rowOf) {
    try (TableWriter writer = table(name).newWriter()) {
      for (int i = 0; i < changes; i++) {
        Row row = rowOf.apply(random.nextLong(keys));
        if (random.nextInt(4) == 0) {
          writer.delete(row);
        } else {
          writer.insert(row);
        }
      }
      writer.commit();
    }
  }

  private boolean agree(String one, String other) {
    return table(one)
        .newScan()
        .rows()
        .collect(Collectors.toSet())
        .equals(table(other).newScan().rows().collect(Collectors.toSet()));
  }

  private Table table(String name) {
    return catalog.loadTable(new TableName(DATABASE, name));
  }
}
