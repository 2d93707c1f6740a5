package dev.thaw.flink.sql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.thaw.flink.sql.internal.procedure.CheckedProcedure;
import dev.thaw.flink.sql.internal.procedure.CleanupProcedures.ExpireSnapshots;
import dev.thaw.row.Row;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.flink.table.annotation.ArgumentHint;
import org.apache.flink.table.annotation.DataTypeHint;
import org.apache.flink.table.annotation.ProcedureHint;
import org.apache.flink.table.catalog.Catalog;
import org.apache.flink.table.catalog.GenericInMemoryCatalog;
import org.apache.flink.table.catalog.ObjectPath;
import org.apache.flink.table.procedure.ProcedureContext;
import org.apache.flink.table.procedures.Procedure;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("planner")
class ProcedureArgumentsTest extends SqlTestBase {
  private static final String FUTURE = "TIMESTAMP '2999-01-01 00:00:00'";

  @BeforeEach
  void createTable() {
    run("CREATE TABLE t (id INT)");
    for (int id = 0; id < 3; id++) {
      Row row = Row.of(id);
      commit("t", writer -> writer.insert(row));
    }
  }

  @Test
  void aMisspeltArgumentIsRefusedBeforeAnythingChanges() throws IOException {
    run("CALL sys.create_tag('t', 'v1')");
    List<Path> before = files();
    Map.of(
            "expire_snapshots(`table` => 't', older_than => " + FUTURE + ", retain_lats => 100)",
            "retain_last",
            "expire_snapshots(`table` => 't', older_than => " + FUTURE + ", dryrun => true)",
            "dry_run",
            "expire_snapshots(`table` => 't', older_then => " + FUTURE + ")",
            "older_than",
            "remove_orphan_files(`table` => 't', dryrun => true)",
            "dry_run",
            "rewrite_data_files(`table` => 't', brnch => 'audit')",
            "branch",
            "rewrite_data_files(`table` => 't', wher => 'id = 1')",
            "where",
            "replace_tag(`table` => 't', tag => 'v1', snapshotid => 1)",
            "snapshot_id")
        .forEach(
            (call, meant) ->
                assertRefused("CALL sys." + call).contains("Did you mean " + meant + "?"));
    assertThat(files()).isEqualTo(before);
  }

  @Test
  void everyProcedureRefusesAnArgumentThatItLacks() throws Exception {
    List<Path> before = files();
    for (String name : lake().listProcedures("sys")) {
      List<CheckedProcedure.Argument> parameters = ((CheckedProcedure) procedure(name)).arguments();
      String required =
          parameters.stream()
              .filter(parameter -> !parameter.isOptional())
              .map(parameter -> "`" + parameter.name() + "` => " + valueFor(parameter))
              .collect(Collectors.joining(", "));
      assertRefused("CALL sys." + name + "(" + required + ", careful => true)")
          .containsPattern("has no argument 'careful'|No match found for function signature");
    }
    assertThat(files()).isEqualTo(before);
  }

  @Test
  void aCallWhoseNamesWereNotSeenIsRefused() throws Exception {
    ExpireSnapshots unchecked = (ExpireSnapshots) procedure("expire_snapshots");
    assertThatThrownBy(() -> unchecked.call(null, "t", null, 1, null, null, null, null, null))
        .hasMessageContaining("misspelt argument name");
  }

  @Test
  void aNameThatMeansAnotherTableInTheSessionIsRefused() throws IOException {
    run("CREATE DATABASE shop", "USE shop", "CREATE TABLE t (id INT)", "CREATE TABLE s (id INT)");
    run("CREATE TEMPORARY VIEW s AS SELECT 1 AS id");
    List<Path> before = files();
    assertRefused("CALL sys.expire_snapshots('t', " + FUTURE + ")").contains("'shop.t'");
    assertRefused(
            "CALL sys.merge_into('MERGE INTO shop.t USING s ON t.id = s.id WHEN NOT MATCHED BY"
                + " SOURCE THEN DELETE')")
        .contains("'s' is a temporary table or view");
    assertThat(files()).isEqualTo(before);
  }

  @Test
  void proceduresOfOtherCatalogsAreLeftAlone() {
    run("CALL sys.create_tag(`table` => 't', tag => 'v1')");
    tables.registerCatalog(
        "other",
        new GenericInMemoryCatalog("other") {
          @Override
          public Procedure getProcedure(ObjectPath path) {
            return new Echo();
          }
        });
    assertThat(query("CALL other.db.echo(word => 'a', ignored => 1)")).containsExactly("+I[a]");
  }

  @Test
  void aDryRunOfExpiryReportsWhatTheRealOneDeletes() throws IOException {
    batchSession();
    run("TRUNCATE TABLE t");
    List<Path> before = files();
    String call = "CALL sys.expire_snapshots(`table` => 't', older_than => " + FUTURE;

    List<String> planned = query(call + ", dry_run => true)");
    assertThat(files()).isEqualTo(before);
    assertThat(planned).singleElement().asString().startsWith("+I[3, 0, 0, ");
    assertThat(query(call + ", dry_run => false)")).isEqualTo(planned);
    assertThat(query(call + ", dry_run => true)")).containsExactly("+I[0, 0, 0, 0, 0, 0]");
  }

  /** A procedure that is not Thaw's. */
  public static final class Echo implements Procedure {
    @ProcedureHint(
        arguments = {
          @ArgumentHint(name = "word", type = @DataTypeHint("STRING")),
          @ArgumentHint(name = "times", type = @DataTypeHint("INT"), isOptional = true)
        })
    public String[] call(ProcedureContext context, String word, Integer times) {
      return new String[] {word};
    }
  }

  private static String valueFor(CheckedProcedure.Argument parameter) {
    return switch (parameter.type()) {
      case "STRING" -> "'t'";
      case "BIGINT" -> "1";
      default -> FUTURE;
    };
  }

  private Catalog lake() {
    return tables.getCatalog("lake").orElseThrow();
  }

  private Procedure procedure(String name) throws Exception {
    return lake().getProcedure(new ObjectPath("sys", name));
  }

  private List<Path> files() throws IOException {
    try (Stream<Path> files = Files.walk(warehouse())) {
      return files.sorted().toList();
    }
  }
}
