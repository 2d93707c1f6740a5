package dev.thaw.flink.sql;

import static org.assertj.core.api.Assertions.assertThat;

import dev.thaw.row.Row;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.time.LocalTime;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.apache.commons.lang3.reflect.FieldUtils;
import org.apache.flink.runtime.util.EnvironmentInformation;
import org.apache.flink.table.api.internal.TableEnvironmentImpl;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** After ADD JAR, a TableEnvironment loads Thaw in the middle of a statement. */
@Tag("planner")
class AddJarTest extends SqlTestBase {
  private static final String HINT = " /*+ OPTIONS('branch'='b') */ ";
  private static final String OTHER_HINT = " /*+ OPTIONS('memory-budget'='64 mb') */ ";

  private static final String TWO_HINTS =
      " /*+ OPTIONS('memory-budget'='64 mb'), OPTIONS('branch'='b') */ ";

  private String connector;

  @BeforeEach
  void declareATable() {
    batchSession();
    connector =
        (" WITH ('connector'='thaw', 'warehouse'='%s', 'catalog-database'='default',"
                + " 'catalog-table'='t')")
            .formatted(warehouse());
    run(
        "CREATE TABLE t (id INT)",
        "USE CATALOG default_catalog",
        "CREATE TABLE t (id INT)" + connector,
        "CREATE TABLE numbers (id INT) WITH ('connector'='datagen', 'number-of-rows'='1')");
    tables.getConfig().getConfiguration().removeKey("table.rtas-ctas.atomicity-enabled");
  }

  @Test
  void ordinaryStatementsWork() throws Exception {
    unloadThaw();
    run("INSERT INTO t VALUES 1");
    unloadThaw();
    run("INSERT INTO t SELECT id + 1 FROM t" + OTHER_HINT + "WHERE id > 0");
    unloadThaw();
    run("CREATE VIEW v AS SELECT * FROM t", "INSERT INTO t" + OTHER_HINT + "SELECT id + 2 FROM v");

    assertThat(query("WITH w AS (SELECT * FROM t) SELECT SUM(id) FROM w"))
        .containsExactly("+I[10]");
  }

  @Test
  void aHintIsNeverDropped() throws Exception {
    for (String statement :
        List.of(
            "SELECT" + HINT + "* FROM t",
            "SELECT 1 FROM numbers WHERE id IN (SELECT id FROM t" + TWO_HINTS + ")",
            "WITH w AS (SELECT * FROM t) SELECT * FROM numbers, w" + HINT,
            "INSERT INTO t" + TWO_HINTS + "VALUES 1",
            "EXECUTE STATEMENT SET BEGIN INSERT INTO t"
                + TWO_HINTS
                + "SELECT * FROM numbers; INSERT INTO t VALUES 1; END")) {
      unloadThaw();
      assertRefused(statement).as(statement).contains("OPTIONS hint");
    }
    unloadThaw();
    run("CREATE VIEW v AS SELECT" + HINT + "* FROM t");
    assertRefused("SELECT * FROM v").contains("OPTIONS hint");
    assertThat(judged("t")).isEmpty();
  }

  @Test
  void createTableAsAddsNoRowsToATableThatExists() throws Exception {
    for (String start : List.of("CREATE TABLE IF NOT EXISTS u", "CREATE OR REPLACE TABLE w")) {
      unloadThaw();
      assertRefused(start + connector + " AS SELECT * FROM numbers").contains("Run it again");
    }
    run("CREATE TABLE IF NOT EXISTS u" + connector + " AS SELECT * FROM numbers");

    assertThat(judged("t")).isEmpty();
  }

  @Test
  void createTableAsOfConstantsAddsNoRowsToThoseOfATable() throws Exception {
    run("INSERT INTO t VALUES 1");
    String create = "CREATE TABLE IF NOT EXISTS u" + connector + " AS SELECT 2 AS id";

    unloadThaw();
    assertRefused(create).contains("Run it again");
    run(create);

    assertThat(judged("t")).containsExactly(Row.of(1));
  }

  @Test
  void aTimeIsNeverCut() throws Exception {
    run("CREATE TABLE times (t TIME(3))" + connector.replace("'t'", "'times'"));
    String insert = "INSERT INTO times SELECT TIME '01:02:03.456'";
    unloadThaw();
    if (EnvironmentInformation.getVersion().matches("2\\.[12]\\..*")) {
      assertRefused(insert).contains("Run it again");
    }
    run(insert);

    assertThat(judged("times")).containsExactly(Row.of(LocalTime.parse("01:02:03.456")));
  }

  /** Puts Flink's own converters back, which is how the planner is before Thaw is loaded. */
  private void unloadThaw() throws ReflectiveOperationException {
    Class<?> registry =
        ((TableEnvironmentImpl) tables)
            .getPlanner()
            .getClass()
            .getClassLoader()
            .loadClass("org.apache.flink.table.planner.operations.converters.SqlNodeConverters");
    for (String field : List.of("SQLKIND_CONVERTERS", "CLASS_CONVERTERS")) {
      @SuppressWarnings("unchecked")
      var converters = (Map<Object, Object>) FieldUtils.readStaticField(registry, field, true);
      converters.replaceAll(
          (key, converter) ->
              Proxy.isProxyClass(converter.getClass())
                  ? ((Supplier<?>) Proxy.getInvocationHandler(converter)).get()
                  : converter);
      converters.values().removeIf(Method.class::isInstance);
    }
  }
}
