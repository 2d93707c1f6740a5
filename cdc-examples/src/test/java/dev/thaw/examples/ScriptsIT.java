package dev.thaw.examples;

import static org.assertj.core.api.Assertions.assertThat;

import dev.thaw.catalog.Catalog;
import dev.thaw.catalog.TableName;
import dev.thaw.table.Table;
import dev.thaw.testing.Judge;
import java.nio.file.Path;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** The examples that end by themselves. */
@Timeout(300)
class ScriptsIT {
  @TempDir Path warehouse;

  /** SLF4J would open each example's output with a warning. */
  @Test
  void theRunScriptsAddNoSecondLoggerToThatOfTheCommand() {
    assertThat(Path.of(System.getProperty("thaw.root"), "cdc-examples/target/classpath"))
        .content()
        .contains("thaw-servers")
        .doesNotContain("slf4j-simple");
  }

  @Test
  void eventsStreamIntoDailyPartitions() throws Exception {
    assertThat(ThawSql.ofExample(warehouse, "events/events.sql").rows())
        .containsExactly(
            "{'ts_day':'2025-03-01','record_count':1440}",
            "{'ts_day':'2025-03-02','record_count':1440}",
            "{'ts_day':'2025-03-03','record_count':120}",
            "{'clicks_on_march_2':1440}");

    Table events = Catalog.open(warehouse).loadTable(TableName.parse("events_example.events"));
    assertThat(Judge.rows(events).stream().map(row -> row.get(0)).sorted().toList())
        .isEqualTo(LongStream.range(0, 3000).boxed().toList());
  }

  @Test
  void anAuditSeesThePastAndEachChangeSinceAndMayRunAgain() throws Exception {
    ThawSql.of(
            warehouse,
            "CREATE DATABASE audit_example; CREATE TABLE audit_example.invoices (id INT)")
        .rows();
    assertThat(ThawSql.ofExample(warehouse, "audit/audit.sql").rows())
        .containsExactly(
            "{'id':1,'amount':100.00}",
            "{'id':2,'amount':250.00}",
            "{'id':3,'amount':80.00}",
            "{'_change_ordinal':0,'_change_type':'UPDATE_BEFORE','id':2,'amount':250.00}",
            "{'_change_ordinal':0,'_change_type':'UPDATE_AFTER','id':2,'amount':25.00}",
            "{'_change_ordinal':1,'_change_type':'DELETE','id':3,'amount':80.00}",
            "{'_change_ordinal':2,'_change_type':'UPDATE_BEFORE','id':2,'amount':25.00}",
            "{'_change_ordinal':2,'_change_type':'UPDATE_AFTER','id':2,'amount':250.00}",
            "{'_change_type':'DELETE','id':3,'amount':80.00}");
  }
}
