package dev.thaw.flink.sql;

import static org.assertj.core.api.Assertions.assertThat;

import dev.thaw.flink.sql.internal.syntax.Tokens;
import dev.thaw.flink.testing.SharedCluster;
import dev.thaw.row.Row;
import dev.thaw.table.Snapshot;
import dev.thaw.testing.Judge;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.flink.table.functions.ScalarFunction;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * UPDATE, DELETE, MERGE, TRUNCATE and INSERT OVERWRITE in stock Flink SQL. Iceberg's library reads
 * every result.
 */
class RowChangesTest extends SqlTestBase {
  private static Runnable duringScan = () -> {};

  /** Lets a test commit something after a statement has begun to read. */
  public static final class Meanwhile extends ScalarFunction {
    public Integer eval(Integer value) {
      synchronized (Meanwhile.class) {
        Runnable once = duringScan;
        duringScan = () -> {};
        once.run();
      }
      return value;
    }
  }

  @BeforeEach
  void useBatchMode() {
    batchSession();
    tables.createTemporarySystemFunction("meanwhile", Meanwhile.class);
  }

  private void assertRows(String name, String... expected) {
    assertThat(judged(name)).map(Row::toString).containsExactlyInAnyOrder(expected);
  }

  private void fill(String name, Row... rows) {
    commit(name, writer -> Stream.of(rows).forEach(writer::insert));
  }

  private List<String> merge(String statement) {
    return query("CALL sys.merge_into(" + Tokens.quotedString(statement) + ")");
  }

  @ParameterizedTest
  @CsvSource({
    "true,copy-on-write,2",
    "true,merge-on-read,3",
    "false,copy-on-write,3",
    "false,merge-on-read,2"
  })
  void eachStatementIsOneCommitThatAConsumerSeesExactly(boolean keyed, String mode, int version) {
    run(
        "CREATE TABLE t (id INT NOT NULL, v STRING, n INT%s) WITH ('format-version'='%d', 'write.update.mode'='%3$s', 'write.delete.mode'='%3$s', 'write.merge.mode'='%3$s')"
            .formatted(keyed ? ", PRIMARY KEY (id) NOT ENFORCED" : "", version, mode));
    fill("t", Row.of(1, "a", 1), Row.of(2, "b", 2), Row.of(3, "c", null));
    fill("t", Row.of(4, "d", 4), Row.of(5, "e", 5));
    long start = table("t").currentSnapshot().orElseThrow().id();

    run("UPDATE t SET n = n * 10, v = UPPER(v) WHERE MOD(n, 2) = 0");
    assertRows("t", "[1, a, 1]", "[2, B, 20]", "[3, c, null]", "[4, D, 40]", "[5, e, 5]");
    assertThat(
            table("t")
                .currentSnapshot()
                .orElseThrow()
                .summary()
                .containsKey("added-position-deletes"))
        .isEqualTo(mode.equals("merge-on-read"));
    run("DELETE FROM t WHERE NOT (n + 1 > 2)");
    assertRows("t", "[2, B, 20]", "[3, c, null]", "[4, D, 40]", "[5, e, 5]");
    assertThat(
            merge(
                """
                MERGE INTO `default`.t USING (VALUES (2, 'x'), (4, 'gone'), (5, 'same'), (6, 'new'), (7, 'skip')) AS s (id, v) ON t.id = s.id
                WHEN MATCHED AND s.v = 'gone' THEN DELETE
                WHEN MATCHED AND CASE WHEN s.v = 'same' THEN FALSE ELSE TRUE END THEN UPDATE SET t.v = s.v, n = NULL
                WHEN NOT MATCHED AND s.v <> 'skip' THEN INSERT (id, v) VALUES (s.id, s.v)\
                """))
        .containsExactly("+I[1, 1, 1]");
    assertRows("t", "[2, x, null]", "[3, c, null]", "[5, e, 5]", "[6, new, null]");
    run("INSERT OVERWRITE t SELECT * FROM t WHERE id > 3", "TRUNCATE TABLE t");
    assertRows("t");
    assertThat(table("t").snapshots()).hasSize(7);

    session(SharedCluster.configuration());
    String before = keyed ? "-U" : "-D";
    String after = keyed ? "+U" : "+I";
    assertThat(
            query(
                "SELECT * FROM t /*+ OPTIONS('streaming'='true', 'start-snapshot-id'='%d', 'end-snapshot-id'='%d') */"
                    .formatted(start, table("t").currentSnapshot().orElseThrow().id())))
        .containsExactlyInAnyOrder(
            before + "[2, b, 2]",
            after + "[2, B, 20]",
            before + "[4, d, 4]",
            after + "[4, D, 40]",
            "-D[1, a, 1]",
            before + "[2, B, 20]",
            after + "[2, x, null]",
            "-D[4, D, 40]",
            "+I[6, new, null]",
            "-D[2, x, null]",
            "-D[3, c, null]",
            "-D[5, e, 5]",
            "-D[6, new, null]");
  }

  @Test
  void subqueriesMayReadTheSameTableOrAnother() {
    run("CREATE TABLE t (id INT, n INT)", "CREATE TABLE other (id INT)");
    fill("t", Row.of(1, 1), Row.of(2, 2), Row.of(3, 3), Row.of(3, 3), Row.of(4, 4));
    fill("other", Row.of(2), Row.of(3));
    run(
        "DELETE FROM t WHERE n = (SELECT MAX(n) FROM t)",
        "UPDATE t SET n = (SELECT SUM(id) FROM other) WHERE id IN (SELECT * FROM other) AND id > 2",
        "DELETE FROM t WHERE EXISTS (SELECT 1 FROM other WHERE other.id = t.n)",
        "UPDATE t SET n = 0 WHERE 1 = 2",
        "UPDATE t SET id = id + 1");
    assertRows("t", "[2, 1]", "[4, 5]", "[4, 5]");
  }

  @Test
  void aColumnThatIsNotSetKeepsWhatFlinkCannotShow() {
    run("CREATE TABLE t (id INT, at_time TIME, ts TIMESTAMP(3), n INT)");
    fill(
        "t",
        Row.of(
            1,
            LocalTime.parse("10:00:00.123456"),
            LocalDateTime.parse("2024-01-15T10:00:00.654321"),
            1));
    run(
        "UPDATE t SET n = 2",
        "CREATE TEMPORARY TABLE narrow (n INT) WITH ('connector'='thaw', 'location'='"
            + table("t").location()
            + "')",
        "UPDATE narrow SET n = n + 1");
    assertRows("t", "[1, 10:00:00.123456, 2024-01-15T10:00:00.654321, 3]");
  }

  @Test
  @Tag("planner")
  void computedColumnsDoNotShiftTheStoredOnes() {
    run(
        "CREATE TABLE t (a INT, twice AS a * 2, b INT, c INT, ts TIMESTAMP(3), WATERMARK FOR ts AS"
            + " ts)");
    fill("t", Row.of(1, 2, 3, null), Row.of(2, 3, 2, null), Row.of(3, 4, 5, null));
    run("UPDATE t SET c = b + twice WHERE b = 2", "DELETE FROM t WHERE twice = 4");
    merge(
        "MERGE INTO `default`.t USING (VALUES (6)) s (k) ON twice = k WHEN MATCHED THEN UPDATE SET"
            + " b = k");
    assertRows("t", "[1, 2, 4, null]", "[3, 6, 5, null]");
    assertThat(query("SELECT * FROM t WHERE a = 1")).containsExactly("+I[1, 2, 2, 4, null]");

    String located = "WITH ('connector'='thaw', 'location'='" + table("t").location() + "')";
    run(
        "CREATE TEMPORARY TABLE bare (a INT, twice AS a * 2, b INT) " + located,
        "CREATE TEMPORARY TABLE placed (`_pos` BIGINT METADATA VIRTUAL, a INT, twice AS a * 2, b"
            + " INT, `_file` STRING METADATA VIRTUAL) "
            + located,
        "UPDATE placed SET b = twice + 1 WHERE `_pos` >= 0 AND b = 2");
    assertRefused("UPDATE bare SET b = 0").contains("Declare `_file` STRING METADATA VIRTUAL");
    assertRows("t", "[1, 3, 4, null]", "[3, 6, 5, null]");
  }

  @Test
  @Tag("planner")
  void hintsChooseTheBranchThatIsReadAndChanged() {
    run("CREATE TABLE t (id INT, n INT)");
    fill("t", Row.of(1, 1), Row.of(2, 2), Row.of(3, 3));
    long first = table("t").currentSnapshot().orElseThrow().id();
    run("CALL sys.create_branch('t', 'b')");
    for (String hint : List.of("/*+ OPTIONS('branch'='b') */", "/*+ OPTIONS('wap.id'='w') */")) {
      run(
          "DELETE FROM t " + hint + " WHERE id = 1",
          "UPDATE t " + hint + " SET n = n + 1",
          "DELETE FROM t " + hint + " WHERE n + 1 = 4");
      merge(
          "MERGE INTO `default`.t "
              + hint
              + " x USING (VALUES (4)) s (n) ON x.n = s.n WHEN MATCHED THEN UPDATE SET n = 9");
      List<Snapshot> all = table("t").snapshots();
      assertThat(Judge.rows(table("t"), all.get(all.size() - 1).id()))
          .containsExactly(Row.of(3, 9));
    }
    assertRefused("DELETE FROM t /*+ OPTIONS('snapshot-id'='" + first + "') */ WHERE id = 1")
        .contains("Only the newest rows");
    assertRefused("UPDATE t /*+ OPTIONS('snapshot-id'='" + first + "') */ SET n = 0")
        .contains("Only the newest rows");
    assertRows("t", "[1, 1]", "[2, 2]", "[3, 3]");
  }

  @Test
  @Tag("planner")
  void aSimpleDeleteStartsNoJob() {
    run("CREATE TABLE t (id INT, ts TIMESTAMP(6), v STRING) WITH ('partitioning'='days(ts)')");
    LocalDateTime noon = LocalDateTime.parse("2024-01-15T12:00");
    fill(
        "t",
        Row.of(1, noon, "a"),
        Row.of(2, noon.plusDays(1), "a"),
        Row.of(3, noon.plusDays(1), null),
        Row.of(4, null, "bb"));
    assertThat(
            tables
                .executeSql("DELETE FROM t WHERE ts < TIMESTAMP '2024-01-16 00:00:00'")
                .getJobClient())
        .isEmpty();
    assertThat(table("t").currentSnapshot().orElseThrow().summary())
        .containsEntry("deleted-data-files", "1")
        .doesNotContainKeys("added-data-files", "added-delete-files");
    // Only a part of this condition could be tested without Flink.
    run(
        "DELETE FROM t WHERE (id > 0 AND CHAR_LENGTH(v) = 2) OR id = 9",
        "DELETE FROM t WHERE v <> 'z'");
    assertRows("t", "[3, 2024-01-16T12:00, null]");
  }

  @Test
  void anOverwriteReplacesTheNamedOrTheWrittenPartitions() {
    run(
        "CREATE TABLE t (id INT, d DATE, r STRING, PRIMARY KEY (id) NOT ENFORCED) PARTITIONED BY"
            + " (d, r)");
    LocalDate day = LocalDate.parse("2024-01-15");
    fill(
        "t",
        Row.of(1, day, "eu"),
        Row.of(2, day, "eu"),
        Row.of(3, day, "us"),
        Row.of(4, day.plusDays(1), "us"),
        Row.of(5, day.plusDays(1), "eu"));
    run("INSERT OVERWRITE t VALUES (1, DATE '2024-01-15', 'us')");
    assertRows(
        "t",
        "[1, 2024-01-15, us]",
        "[2, 2024-01-15, eu]",
        "[4, 2024-01-16, us]",
        "[5, 2024-01-16, eu]");
    run(
        "INSERT OVERWRITE t PARTITION (d='2024-01-16', r='eu') SELECT 1 FROM t WHERE id < 0",
        "INSERT OVERWRITE t /*+ OPTIONS('overwrite-mode'='static') */ PARTITION (d='2024-01-15')"
            + " VALUES (6, 'asia')");
    assertRows("t", "[6, 2024-01-15, asia]", "[4, 2024-01-16, us]");

    session(SharedCluster.configuration());
    assertRefused("INSERT OVERWRITE t VALUES (1, DATE '2024-01-15', 'us')").contains("batch mode");
  }

  @Test
  void aMergeMayMirrorASourceThatItsSetupDeclares() {
    run("CREATE TABLE t (id BIGINT, v STRING, PRIMARY KEY (id) NOT ENFORCED)");
    fill("t", Row.of(1L, "a"), Row.of(2L, "b"));
    assertThat(
            query(
                """
                CALL sys.merge_into(
                  'MERGE INTO `default`.t USING s ON t.id = s.id WHEN MATCHED THEN UPDATE SET * WHEN NOT MATCHED THEN INSERT * WHEN NOT MATCHED BY SOURCE THEN DELETE;',
                  'CREATE TEMPORARY VIEW s AS SELECT * FROM (VALUES (''x;'', 2), (''y'', 3)) AS s (v, id); -- two rows')\
                """))
        .containsExactly("+I[1, 1, 1]");
    assertRows("t", "[2, x;]", "[3, y]");
    assertThat(tables.listCatalogs()).noneMatch(name -> name.contains("merge"));
  }

  @Test
  void eachRowOfAMergeTakesOneClauseEvenIfChanceDecides() {
    run("CREATE TABLE t (id INT, v STRING)", "CREATE TABLE s (id INT)");
    fill("t", Row.of(0, "old"));
    fill("s", IntStream.range(0, 100).mapToObj(Row::of).toArray(Row[]::new));
    assertThat(
            merge(
                """
                MERGE INTO `default`.t USING s ON t.id = s.id
                WHEN MATCHED THEN DELETE
                WHEN NOT MATCHED AND RAND() < 0.3 THEN INSERT VALUES (s.id, 'a')
                WHEN NOT MATCHED AND UUID() < '8' THEN INSERT VALUES (s.id, 'b')
                WHEN NOT MATCHED THEN INSERT VALUES (s.id, 'c')\
                """))
        .containsExactly("+I[99, 0, 1]");
    assertThat(judged("t")).map(row -> row.get(0)).hasSize(99).doesNotHaveDuplicates();
    assertThat(judged("t")).map(row -> row.get(1)).containsOnly("a", "b", "c");

    String withSubquery =
        "MERGE INTO `default`.t USING s ON t.id = s.id WHEN MATCHED AND t.id IN (SELECT MAX(id)"
            + " FROM s) THEN DELETE";
    assertThat(merge(withSubquery)).containsExactly("+I[0, 0, 1]");
    assertRefused(
            "CALL sys.merge_into('" + withSubquery + " WHEN MATCHED AND RAND() < 0.5 THEN DELETE')")
        .contains("both a subquery and RAND()");
  }

  @Test
  void aRefusedStatementChangesNothing() {
    run("CREATE TABLE t (id INT, v STRING NOT NULL, PRIMARY KEY (id) NOT ENFORCED)");
    fill("t", Row.of(1, "a"), Row.of(2, "b"));
    String twice =
        "CALL sys.merge_into('MERGE INTO `default`.t USING (VALUES (1), (1), (3)) s (k) ON id = k ";
    assertRefused("UPDATE t SET id = 2 WHERE id = 1").contains("default.t", "key (id=2)");
    assertRefused(twice + "WHEN MATCHED THEN UPDATE SET v = v')")
        .contains("default.t", "row (id=1) twice");
    assertRefused(twice + "WHEN NOT MATCHED THEN INSERT (id) VALUES (k)')").contains("'v'");
    assertRefused(twice + "WHEN MATCHED THEN UPDATE SET w = 1')")
        .contains("default.t", "no stored column 'w'");
    assertRefused(twice + "WHEN MATCHED THEN UPDATE SET id = v')").contains("id of WHEN clause 1");
    assertRefused(twice + "WHEN MATCHED THEN DELETE WHEN MATCHED THEN DELETE')")
        .contains("can never apply");
    assertRefused(twice + "WHEN MATCHED THEN INSERT *')").contains("Expected UPDATE SET or DELETE");
    assertRefused("CALL sys.merge_into('MERGE INTO t USING t s ON TRUE WHEN MATCHED THEN DELETE')")
        .contains("with its database");
    assertThat(table("t").snapshots()).hasSize(1);
  }

  @Test
  @Tag("planner")
  void aStatementIsValidatedAgainstWhatLandsWhileItRuns() {
    run("CREATE TABLE t (id INT, n INT, PRIMARY KEY (id) NOT ENFORCED)");
    fill("t", Row.of(1, 0), Row.of(2, 0));
    int n = 0;
    for (String statement :
        List.of(
            "UPDATE t SET n = meanwhile(n) + 1 WHERE id = 1",
            "INSERT INTO t SELECT id, meanwhile(n) + 1 FROM t",
            "INSERT OVERWRITE t SELECT id, meanwhile(n) FROM t")) {
      Row theirs = Row.of(1, n += 100);
      duringScan = () -> fill("t", theirs);
      assertRefused(statement).contains("default.t", "changed a row", "(id=1)", "Run it again");
    }
    duringScan = () -> fill("t", Row.of(2, 7));
    run("UPDATE t SET n = meanwhile(n) + 1 WHERE id = 1");
    assertRows("t", "[1, 301]", "[2, 7]");
  }

  @Test
  @Tag("planner")
  void aSelfJoinSeesTheNewestRowsEachTime() {
    run("CREATE TABLE t (id INT)");
    for (int id = 1; id <= 2; id++) {
      fill("t", Row.of(id));
      assertThat(query("SELECT COUNT(*) FROM t a JOIN t b ON a.id <= b.id + 9 AND b.id > 0"))
          .containsExactly("+I[" + id * id + "]");
    }
  }
}
