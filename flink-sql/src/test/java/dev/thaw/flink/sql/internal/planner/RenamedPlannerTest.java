package dev.thaw.flink.sql.internal.planner;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.thaw.error.UnsupportedFeatureException;
import dev.thaw.flink.sql.internal.planner.CallStack.Method;
import dev.thaw.internal.TableAccess;
import dev.thaw.internal.operation.edit.StatementKind;
import dev.thaw.internal.snapshot.metadata.TableMetadata;
import dev.thaw.row.Row;
import dev.thaw.table.Table;
import dev.thaw.testing.Warehouse;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.runtime.util.EnvironmentInformation;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.api.DataTypes;
import org.apache.flink.table.api.EnvironmentSettings;
import org.apache.flink.table.api.TableConfig;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.table.catalog.CatalogBaseTable;
import org.apache.flink.table.catalog.Column;
import org.apache.flink.table.catalog.GenericInMemoryCatalog;
import org.apache.flink.table.catalog.ObjectPath;
import org.apache.flink.table.catalog.ResolvedSchema;
import org.apache.flink.table.catalog.exceptions.DatabaseNotExistException;
import org.apache.flink.table.catalog.exceptions.TableAlreadyExistException;
import org.apache.flink.table.catalog.exceptions.TableNotExistException;
import org.apache.flink.util.ExceptionUtils;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.io.TempDir;

/**
 * The guards on a Flink whose internals have other names. The tests record how the real Flink calls
 * a catalog, and then rename each class and method of that call in turn.
 */
@Tag("planner")
class RenamedPlannerTest {
  /** Ends a statement at its call to the catalog. */
  private static final class Called extends RuntimeException {
    private static final long serialVersionUID = 1L;
    private final transient CallStack callers = CallStack.current();
  }

  private final TableEnvironment tables =
      TableEnvironment.create(EnvironmentSettings.inStreamingMode());

  @BeforeEach
  void useACatalogThatRecordsItsCallers() {
    tables.registerCatalog(
        "recording",
        new GenericInMemoryCatalog("recording") {
          @Override
          public void createTable(ObjectPath path, CatalogBaseTable table, boolean ifMissing)
              throws TableAlreadyExistException, DatabaseNotExistException {
            if (!path.getObjectName().equals("t")) {
              throw new Called();
            }
            super.createTable(path, table, ifMissing);
          }

          @Override
          public CatalogBaseTable getTable(ObjectPath path, long time)
              throws TableNotExistException {
            if (CallStack.current().toString().contains("SqlToRelConverter.convertQuery")) {
              throw new Called();
            }
            return getTable(path);
          }

          @Override
          public void dropTable(ObjectPath path, boolean ifExists) {
            throw new Called();
          }
        });
    tables.useCatalog("recording");
    tables.executeSql("CREATE TABLE t (n INT)");
  }

  @Test
  @EnabledIfSystemProperty(named = "thaw.flink.version", matches = ".+")
  void theBuildRunsTheFlinkVersionThatItNames() {
    assertThat(EnvironmentInformation.getVersion())
        .isEqualTo(System.getProperty("thaw.flink.version"));
  }

  @Test
  void aDroppedHintIsRefusedUnderAnyName() {
    assertRefusedUnderAnyName(
        callersOf(
            "CREATE TEMPORARY VIEW v AS SELECT * FROM t /*+ OPTIONS('branch'='b') */ FOR"
                + " SYSTEM_TIME AS OF TIMESTAMP '2024-01-01 00:00:00' AS a"),
        DroppedHint::checkCallers);
  }

  @Test
  void aPlannerWithoutTheKnownClassesIsRefused() {
    // The planner's classes are not in this object's class loader.
    assertThatThrownBy(() -> DroppedTime.check(this, table -> {}))
        .hasMessageContaining("does not recognise");
  }

  @Test
  void anUpdateThatIsNotRecognisedCannotShiftItsColumns() {
    ResolvedSchema withoutLocators =
        ResolvedSchema.of(
            Column.physical("n", DataTypes.INT()),
            Column.metadata("m", DataTypes.BIGINT(), "_snapshot_id", true));
    assertThatThrownBy(() -> RowLocationColumns.of(withoutLocators, StatementKind.UPDATE))
        .hasMessageContaining("needs two more");
  }

  @Test
  void theDropOfReplaceTableIsRefusedUnderAnyName() {
    Staging.checkDrop(callersOf("DROP TABLE t"));
    assertRefusedUnderAnyName(callersOf("REPLACE TABLE t AS SELECT 1"), Staging::checkDrop);
  }

  @Test
  void theCreateOfAnUnstagedStatementIsRefusedUnderAnyName() {
    Staging.checkCreate(callersOf("CREATE TABLE u (n INT)"));
    assertRefusedUnderAnyName(callersOf("CREATE TABLE u AS SELECT 1"), Staging::checkCreate);
  }

  @Test
  void readsThatCannotBeTiedToOneStatementAreRefused() {
    for (var session : List.of(TableConfig.getDefault(), new Configuration())) {
      assertThatThrownBy(() -> StatementScans.firstVersion(session, false, null))
          .hasMessageContaining("cannot tell which reads belong to one statement");
    }
  }

  @Test
  void aStatementKeepsItsTableVersionWhenThePlannerSetsItsStartTimeAnew(@TempDir Path folder) {
    Table table = Warehouse.newTable(folder, Warehouse.KEYED, "");
    TableMetadata first = TableAccess.handle(table).metadata();
    Warehouse.insert(table, Row.of(1L, "a"));
    TableMetadata second = TableAccess.handle(table).metadata();
    TableConfig session = tables.getConfig();
    OptimizerStep.addTo(session);

    for (TableMetadata atStart : List.of(first, second)) {
      tables.explainSql("SELECT 1");
      session.set("__table.query-start.epoch-time__", "1");
      assertThat(StatementScans.firstVersion(session, false, atStart)).isSameAs(atStart);
      session.set("__table.query-start.epoch-time__", "2");
      assertThat(StatementScans.firstVersion(session, false, second)).isSameAs(atStart);
    }
  }

  @Test
  void aJobWhoseSubmissionCannotBeWatchedIsRefused() {
    assertThatThrownBy(() -> new Submissions().await(new StreamExecutionEnvironment(), () -> {}))
        .hasMessageContaining("cannot tell whether the job gets submitted");
  }

  private CallStack callersOf(String statement) {
    try {
      tables.executeSql(statement);
    } catch (RuntimeException e) {
      return ExceptionUtils.findThrowable(e, Called.class).orElseThrow(() -> e).callers;
    }
    throw new AssertionError("The catalog was not called for " + statement);
  }

  private static void assertRefusedUnderAnyName(CallStack real, Consumer<CallStack> guard) {
    List<UnaryOperator<Method>> renamings = new ArrayList<>(List.of(UnaryOperator.identity()));
    for (Method frame : real.frames()) {
      if (frame.type().startsWith("org.apache.")) {
        renamings.add(method -> method.equals(frame) ? new Method(method.type(), "other") : method);
        renamings.add(
            method ->
                method.type().equals(frame.type())
                    ? new Method(method.type() + "2", method.name())
                    : method);
      }
    }
    renamings.add(method -> new Method(method.type() + "2", "other"));
    assertThat(renamings).hasSizeGreaterThan(10);
    for (UnaryOperator<Method> rename : renamings) {
      CallStack renamed =
          new CallStack(
              real.frames().stream().map(rename).toList(),
              method -> rename.apply(method).equals(method) && real.exists().test(method));
      assertThatThrownBy(() -> guard.accept(renamed), "%s", renamed.frames())
          .isInstanceOf(UnsupportedFeatureException.class);
    }
  }
}
