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
import java.time.LocalDate;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

@Timeout(180)
class WideTableIT {
  private static final String DATABASE = "wide_example";
  private static final LocalDate DAY = LocalDate.of(2025, 3, 2);

  private Catalog catalog;

  @Test
  void eventsInAnyOrderFillTheWideRowsAndTheTotals(@TempDir Path warehouse) throws Exception {
    catalog = Catalog.open(warehouse);
    try (ThawSql wide = ThawSql.ofExample(warehouse, "warehouse/wide.sql")) {
      wide.runUntil(
          () ->
              hasTotals(
                  Row.of("eu", money(2000), money(2000)), Row.of("us", money(3550), money(0))));
      // A new customer, a payment before its order, and a shipment event that is late.
      insert("customers", Row.of(3L, "asia"));
      insert("shipments", Row.of(1L, "shipped", 1), Row.of(2L, "packed", 1));
      insert("payments", Row.of(3L, money(100), DAY), Row.of(2L, money(550), DAY));
      wide.runUntil(
          () ->
              hasTotals(
                  Row.of("eu", money(2000), money(2000)), Row.of("us", money(3550), money(550))));
      insert("orders", Row.of(3L, 3L, money(900)));
      wide.runUntil(() -> table("region_totals").newScan().rows().count() == 3);
    }
    assertThat(Judge.rows(table("order_status")))
        .containsExactlyInAnyOrder(
            Row.of(1L, "eu", money(2000), money(2000), DAY, "delivered", 2),
            Row.of(2L, "us", money(3550), money(550), DAY, "packed", 1),
            Row.of(3L, "asia", money(900), money(100), DAY, null, null));
    assertThat(Judge.rows(table("region_totals"))).contains(Row.of("asia", money(900), money(100)));
  }

  private static BigDecimal money(long cents) {
    return BigDecimal.valueOf(cents, 2);
  }

  private boolean hasTotals(Row... rows) {
    return catalog.tableExists(new TableName(DATABASE, "region_totals"))
        && Set.copyOf(table("region_totals").newScan().rows().toList()).equals(Set.of(rows));
  }

  private void insert(String name, Row... rows) {
    try (TableWriter writer = table(name).newWriter()) {
      List.of(rows).forEach(writer::insert);
      writer.commit();
    }
  }

  private Table table(String name) {
    return catalog.loadTable(new TableName(DATABASE, name));
  }
}
