package dev.thaw.flink.sql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.thaw.row.Row;
import dev.thaw.schema.Field;
import dev.thaw.schema.Types;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.flink.api.common.typeinfo.BasicTypeInfo;
import org.apache.flink.api.java.typeutils.RowTypeInfo;
import org.apache.flink.streaming.api.graph.StreamEdge;
import org.apache.flink.streaming.runtime.partitioner.KeyGroupStreamPartitioner;
import org.apache.flink.table.api.PlanReference;
import org.apache.flink.table.api.Schema;
import org.apache.flink.table.connector.ChangelogMode;
import org.apache.flink.types.RowKind;
import org.assertj.core.api.SoftAssertions;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/**
 * Tables of (id, s, a, t, b) that merge changes. An input has the columns (id, s, v), and its
 * change is written as {@code -D15.}, with a dot for null. The cases of a test run as one job.
 */
@Tag("planner")
class MergeEnginesTest extends SqlTestBase {
  private static final String SEQUENCE = "'sequence.field'='s'";
  private static final String PARTIAL = "'merge-engine'='partial-update'";
  private static final String GROUPS =
      PARTIAL + ", 'fields.s.sequence-group'='a', 'fields.t.sequence-group'='b'";
  private static final String SUM =
      "'merge-engine'='aggregation', 'fields.a.aggregate-function'='sum'";
  private static final String NULL = "CAST(NULL AS INT)";
  private static final String COPY = "(id, s, a) SELECT * FROM ";

  private final List<String> inserts = new ArrayList<>();
  private final Map<String, String> expected = new LinkedHashMap<>();
  private int views;

  @Test
  void lateChangesNeitherOverwriteNorRevive() {
    tables.getConfig().set("table.exec.mini-batch.enabled", "true");
    tables.getConfig().set("table.exec.mini-batch.allow-latency", "1 h");
    tables.getConfig().set("table.exec.mini-batch.size", "100");
    for (String filter : List.of("", " WHERE v IS NULL OR v < 9")) {
      String upserts = "+U151 +U132 -D123 +U251 -D271 +U262 -D35. +U341 +U451 +U432 -D4..";
      expect("151..", SEQUENCE, COPY + upserts(upserts) + filter);
    }
    expect("151..", SEQUENCE, COPY + cdc("+I151 -U151 +U132 +I251 -D251 +I242") + " WHERE v < 9");
    expect(
        "251..", SEQUENCE, "(id, s, a) SELECT id + 1, s, v FROM " + upserts("+U151 +U251 -D2.."));
    runCases();

    run("INSERT INTO t0 (id, s, a) VALUES (1, 4, 9), (2, 6, 9), (3, 6, 9), (4, 4, 9)");
    assertThat(rowsOf("t0")).isEqualTo("151.. 369..");
  }

  @Test
  void aDeleteDoesNotTakeTheSequenceValueOfItsKeysLastArrival() {
    String kept = " WHERE v IS NULL OR v < 9";
    // A late delete that has only its key and sequence value.
    expect("151..", SEQUENCE, COPY + upserts("+U151 -D12.") + kept);
    // Several keys of the input lead to one row, and an older one is deleted.
    expect("151..", SEQUENCE, "(id, s, a) SELECT v, s, v FROM " + upserts("+U131 +U251 -D1.."));
    expect(
        "151..", SEQUENCE, "(id, s, a) SELECT id / 2, s, v FROM " + upserts("+U231 +U351 -D2.."));
    expect("", SEQUENCE, "(id, s, a) SELECT id, s + 1, v FROM " + upserts("+U151 +U132 -D1.."));
    expect("15...", GROUPS, COPY + upserts("+U151 +U132 -D1..") + kept);
    for (String sums : List.of("", ", 'fields.b.aggregate-function'='sum'")) {
      expect(
          "15.11 251..",
          GROUPS + sums,
          "SELECT id, s, v, %1$s, %1$s FROM %2$s UNION ALL SELECT id, %1$s, %1$s, s, v FROM %3$s"
              .formatted(NULL, upserts("+U151 +U132 -D1.. +U251 -D22."), cdc("+I111")));
    }
    runCases();
  }

  @Test
  void aLateUpsertRetractsNothingThroughAFilterAJoinOrAnotherKey() {
    // The late row of 1 fails the filter, and the newest of 2 does.
    expect("151..", SEQUENCE, COPY + upserts("+U151 +U139 +U231 +U259 +U241") + " WHERE v < 9");
    expect("15111", SEQUENCE, joined("+U151 +U132 +U251 -D27. +U261"));
    expect(
        "151..",
        SEQUENCE,
        "(id, s, a) SELECT v, s, v FROM " + upserts("+U151 +U132 +U253 +U243 -D2.."));
    expect("151..", GROUPS, COPY + upserts("+U151 +U139 -D14.") + " WHERE v < 9");
    runCases();
  }

  @Test
  void aLateUpsertThatCanBeNeitherSkippedNorShownIsRefused() {
    String summed = GROUPS + ", 'fields.a.aggregate-function'='sum'";
    create("sums", summed);
    create("copy", SEQUENCE);
    create("other", SEQUENCE);
    String shared = upserts("+U151 +U139") + " WHERE v < 9;";
    for (String sql :
        List.of(
            "INSERT INTO sums " + COPY + upserts("+U151 -D13."),
            "INSERT INTO sums " + COPY + upserts("+U151 +U132 -D1.."),
            "INSERT INTO sums " + COPY + upserts("+U151 -D17. +U162"),
            "INSERT INTO copy " + joined("+U151 -D100"),
            "INSERT INTO copy (id, s, a) SELECT id, (s + 1) * 2, v FROM "
                + upserts("+U151 +U139")
                + " WHERE v < 9",
            "EXECUTE STATEMENT SET BEGIN INSERT INTO copy %1$s INSERT INTO other %1$s END"
                .formatted(COPY + shared))) {
      assertRefused(sql).contains("columns [s]", "older than an earlier one", "'sequence.field'");
    }
    assertThat(rowsOf("sums") + rowsOf("copy")).isEmpty();
    expect("170.. 251..", summed, COPY + upserts("+U151 +U172 -D18. +U252 +U231"));
    runCases();
  }

  @Test
  void anUpsertWithoutASequenceValueIsLate() {
    expect("151..", SEQUENCE, COPY + upserts("+U151 +U1.9") + " WHERE v < 9");
    expect("15111", SEQUENCE, joined("+U151 +U1.2"));
    expect("151..", SEQUENCE, COPY + upserts("+U1.2 +U151") + " WHERE v < 9");
    runCases();
  }

  @Test
  void eachTableOfASharedInputKeepsItsOwnCheck() {
    // An upsert without a sequence value is late only for the first of these.
    create("whole", SEQUENCE);
    create("parts", GROUPS);
    String shared = COPY + upserts("+U151 +U1.9") + " WHERE v < 9;";
    for (List<String> names : List.of(List.of("whole", "parts"), List.of("parts", "whole"))) {
      assertRefused(
              "EXECUTE STATEMENT SET BEGIN INSERT INTO %2$s %1$s INSERT INTO %3$s %1$s END"
                  .formatted(shared, names.get(0), names.get(1)))
          .contains("whole", "older than an earlier one");
    }
  }

  @Test
  void aLateUpsertUnderAnotherKeyNeitherRevivesNorDoublesARow() {
    String byV = "(id, s, a) SELECT v, s, v FROM ";
    expect("", SEQUENCE, byV + upserts("+U151 -D171 +U132 +U253 -D2.. +U244"));
    // The zero is not what makes this delete late.
    expect(
        "151.1",
        "'sequence.field'='s,a'",
        "(id, s, a, b) SELECT id, s, v, 1 FROM " + upserts("+U151 -D130") + " WHERE v < 9");
    runCases();

    for (String changes : List.of("+U151 +U131 +U162", "+U151 -D12. +U162")) {
      String name = "moved" + views;
      create(name, SEQUENCE);
      assertRefused(
              "INSERT INTO %s (id, s) SELECT v, s + 1 FROM %s".formatted(name, upserts(changes)))
          .contains("older than an earlier one");
    }
  }

  @Test
  void aLateUpsertIsFoundBehindARankAnAggregateOrAMultiJoin() {
    tables.getConfig().set("table.optimizer.multi-join.enabled", "true");
    String late = "+U151 +U131";
    expect(
        "151..",
        SEQUENCE,
        "(id, s, a) SELECT id, s, v FROM (SELECT *, ROW_NUMBER() OVER (PARTITION BY v ORDER BY s"
            + " DESC) n FROM %s) WHERE n = 1".formatted(upserts(late)));
    expect("151..", SEQUENCE, "(id, s, a) SELECT DISTINCT v, s, v FROM " + upserts(late));
    expect(
        "15111",
        SEQUENCE,
        "SELECT l.id, l.s, l.v, m.v, r.v FROM %s m JOIN %s l ON m.id = l.v JOIN %s r ON m.id = r.id"
            .formatted(cdc("+I111"), upserts(late), cdc("+I111")));
    runCases();

    create("newest", SEQUENCE);
    assertRefused(
            "INSERT INTO newest (id, s) SELECT v, MAX(s) FROM " + upserts(late) + " GROUP BY v")
        .contains("older than an earlier one");
  }

  @Test
  void aSequenceThatMayFallWhileItsColumnRisesIsRefusedBehindAFilter() {
    create("t", SEQUENCE);
    String insert = "INSERT INTO t (id, s, a) SELECT id, 9 - s, v FROM ";
    assertRefused(insert + upserts("+U131 +U159") + " WHERE v < 9")
        .contains("columns [s]", "hides whether a change is late");
    run(insert + upserts("+U131 +U159"));
    assertThat(rowsOf("t")).isEqualTo("161..");
  }

  @Test
  void aSequenceThatIsCastFromTextIsComparedAsANumber() {
    RowTypeInfo type = new RowTypeInfo(BasicTypeInfo.INT_TYPE_INFO, BasicTypeInfo.STRING_TYPE_INFO);
    var rows =
        Stream.of("8", "9", "10")
            .map(version -> org.apache.flink.types.Row.ofKind(RowKind.UPDATE_AFTER, 1, version))
            .toList();
    Schema schema =
        Schema.newBuilder()
            .column("f0", "INT NOT NULL")
            .column("f1", "STRING")
            .primaryKey("f0")
            .build();
    tables.createTemporaryView(
        "texts",
        tables.fromChangelogStream(
            env.fromData(rows, type).setParallelism(1), schema, ChangelogMode.upsert(true)));
    expect("110...", SEQUENCE, "(id, s) SELECT f0, CAST(f1 AS INT) FROM texts WHERE f1 <> ''");
    runCases();
  }

  private String joined(String changes) {
    return "SELECT l.id, l.s, l.v, r.s, r.v FROM %s l LEFT JOIN %s r ON l.v = r.id"
        .formatted(upserts(changes), cdc("+I111"));
  }

  @Test
  void noCheckpointOvertakesHalfAnUpdate() {
    env.getCheckpointConfig().enableUnalignedCheckpoints();
    create("t", SEQUENCE);
    tables
        .createStatementSet()
        .addInsertSql("INSERT INTO t " + COPY + upserts("+U151") + " WHERE v < 9")
        .attachAsDataStream();
    assertThat(
            env.getStreamGraph().getStreamNodes().stream()
                .flatMap(node -> node.getInEdges().stream()))
        .filteredOn(edge -> edge.getPartitioner() instanceof KeyGroupStreamPartitioner)
        .hasSize(2)
        .noneMatch(StreamEdge::supportsUnalignedCheckpoints);
  }

  @Test
  void aSumGetsEveryRetraction() {
    tables.getConfig().set("table.exec.sink.upsert-materialize", "FORCE");
    String byS = "(id, a) SELECT s, v FROM ";
    expect("1.4.. 2.3..", SUM, byS + cdc("+I112 +I212 +I313 +I415 -U313 +U323 -D415"));
    expect("1.4.. 2.3..", SUM, byS + upserts("+U112 +U212 +U313 +U415 +U323 -D4.. -D7.."));
    expect("1.3..", SUM, "(id, a) SELECT id, v FROM " + upserts("+U112 +U113"));
    expect(
        "1.6..", SUM, "(id, a) SELECT s, SUM(v) FROM " + cdc("+I111 +I212 +I313") + " GROUP BY s");
    expect(
        "125..",
        GROUPS + ", 'fields.a.aggregate-function'='sum'",
        "(id, s, a) SELECT 1, s, v FROM " + upserts("+U221 +U114 +U222 +U113"));
    runCases();
    assertThat(tables.getConfig().toMap())
        .containsEntry("table.exec.sink.upsert-materialize", "FORCE");
  }

  @Test
  void severalStreamsFillOneRow() {
    String left = "SELECT id, s, v, %1$s, %1$s FROM ".formatted(NULL);
    String right = " UNION ALL SELECT id, %1$s, %1$s, s, v FROM ".formatted(NULL);
    expect(
        "12334 21.11",
        GROUPS,
        left + cdc("+I111 -U111 +U123 +I211 -D211") + right + upserts("+U134 +U122 +U211"));
    expect("11122", PARTIAL, left + cdc("+I119 -U119 +U1.1") + right + upserts("+U122"));
    expect(
        "15.11",
        GROUPS,
        COPY + upserts("+U151 +U132 -D1.."),
        "(id, t, b) SELECT * FROM " + cdc("+I111"));
    expect(
        "11.22",
        GROUPS,
        left + cdc("+I111 -U111 +U129") + " WHERE v < 9",
        right.substring(10) + cdc("+I122"));
    expect(
        "211..",
        GROUPS + ", 'partial-update.remove-record-on-sequence-group'='s'",
        COPY + cdc("+I151 +I211 -D151 +I141"));
    expect(
        "211..",
        PARTIAL + ", 'partial-update.remove-record-on-delete'='true'",
        COPY + upserts("+U151 +U211 -D1.."));
    expect(
        "111..",
        "'merge-engine'='first-row', 'ignore-delete'='true'",
        COPY + upserts("+U111 -D1.. +U122"));
    runCases();
  }

  @Test
  void jobsOneAfterAnotherGiveAnExactChangelog() {
    run(
        "CREATE TABLE t (id INT PRIMARY KEY NOT ENFORCED, s INT, a INT, t INT, b INT) PARTITIONED"
            + " BY (b) WITH ("
            + GROUPS
            + ")");
    run(
        "INSERT INTO t (id, s, a) VALUES (1, 2, 2)",
        "INSERT INTO t (id, t, b) VALUES (1, 3, 3)",
        "INSERT INTO t (id, s, a) VALUES (1, 1, 9), (2, 1, 1)");
    assertThat(rowsOf("t")).isEqualTo("12233 211..");
    assertThat(
            query(
                "SELECT * FROM t /*+ OPTIONS('streaming'='true',"
                    + " 'starting-strategy'='INCREMENTAL_FROM_EARLIEST_SNAPSHOT', 'end-tag'='main')"
                    + " */ WHERE id = 1"))
        .containsExactly("+I[1, 2, 2, null, null]", "-U[1, 2, 2, null, null]", "+U[1, 2, 2, 3, 3]");
  }

  @Test
  void omittedColumnsStayWhetherOrNotTheyAreRequired() {
    batchSession();
    run(
        "CREATE TABLE t (id INT PRIMARY KEY NOT ENFORCED, s INT NOT NULL, a BIGINT) WITH"
            + " ('format-version'='3', 'fields.s.aggregate-function'='last_value', "
            + SUM
            + ")");
    table("t").alter().addColumn(Field.required("d", Types.INT).withDefault("7")).commit();
    run(
        "INSERT INTO t (id, s, a) VALUES (1, 5, 1)",
        "UPDATE t SET d = 8, a = 2",
        "INSERT INTO t (id, a) VALUES (1, 1)");
    run("INSERT INTO t (id, s, a) SELECT id, s, a FROM t UNION ALL SELECT id + 1, 0, a FROM t");
    assertThat(rowsOf("t")).isEqualTo("1568 2037");
    assertThat(showCreate("t")).contains("`s` INT NOT NULL");
    assertRefused("INSERT INTO t (id, a) VALUES (3, 1)").contains("Column 's' is NOT NULL");
    run("INSERT OVERWRITE t VALUES (1, 1, 1, 1), (1, 1, 2, 1)");
    assertThat(rowsOf("t")).isEqualTo("1131");
  }

  @Test
  void createTableAsAndConnectorTablesTakeTheProperties() {
    run(
        "CREATE TABLE t (PRIMARY KEY (id) NOT ENFORCED) WITH (%s) AS SELECT id, v AS a FROM %s"
            .formatted(SUM, cdc("+I112 -U112 +U113")));
    assertThat(rowsOf("t")).isEqualTo("13");
    String declare =
        "CREATE TEMPORARY TABLE %s (id INT PRIMARY KEY NOT ENFORCED, a INT) WITH"
            + " ('connector'='thaw', 'warehouse'='%s', 'catalog-table'='%s'%s)";
    run(
        declare.formatted("plain", warehouse(), "t", ""),
        declare.formatted("fresh", warehouse(), "u", ", " + SUM),
        declare.formatted("other", warehouse(), "t", ", 'fields.a.aggregate-function'='max'"));
    String query = " SELECT id, v FROM " + upserts("+U111 +U112");
    run(
        "EXECUTE STATEMENT SET BEGIN INSERT INTO plain%1$s; INSERT INTO fresh%1$s; END"
            .formatted(query));
    assertThat(rowsOf("t")).isEqualTo("15");
    assertThat(rowsOf("u")).isEqualTo("12");
    assertRefused("INSERT INTO other VALUES (1, 1)").contains("a job cannot change how it merges");
  }

  @Test
  void whatWouldBeIgnoredIsRefused() {
    create("t", GROUPS);
    assertRefused("INSERT INTO t (id, a) VALUES (1, 1)").contains("Column 's' is left out");
    for (String hint :
        List.of("'merge-engine'='first-row'", "'fields.a.aggregate-function'='sum'")) {
      assertRefused("INSERT INTO t /*+ OPTIONS(" + hint + ") */ (id) VALUES (1)")
          .contains("belongs to the table");
    }
    assertRefused("ALTER TABLE t SET ('fields.a.aggregate-funtion'='sum')")
        .contains("The nearest is 'fields.a.aggregate-function'");
    assertRefused("ALTER TABLE t SET ('merge_engine'='aggregation')")
        .contains("The nearest is 'merge-engine'");
    assertRefused("ALTER TABLE t DROP s").contains("orders changes by it");
    assertRefused("CREATE TABLE u (id INT) WITH (" + PARTIAL + ")").contains("no primary key");
    run("ALTER TABLE t RENAME a TO c", "CREATE TABLE copy LIKE t");
    assertThat(showCreate("copy")).contains("'fields.s.sequence-group' = 'c'");
    create("p", PARTIAL);
    assertRefused("INSERT INTO p " + COPY + cdc("+I111 -D111"))
        .contains("default.p", "(id=1)", "'ignore-delete'");
  }

  @Test
  void aCompiledPlanFitsOnlyTheRulesOfItsTime() {
    create("t", "'format-version'='2'");
    run("CREATE TABLE source (id INT, a INT)");
    commit("source", writer -> writer.insert(Row.of(1, 2)));
    String declare =
        "CREATE TEMPORARY TABLE %s (id INT PRIMARY KEY NOT ENFORCED, a INT, b INT) WITH"
            + " ('connector'='thaw', 'warehouse'='%s', 'catalog-table'='t'%s)";
    String rules = SUM + ", 'fields.b.aggregate-function'='last_value'";
    run(
        declare.formatted("plain", warehouse(), ""),
        declare.formatted("summed", warehouse(), ", " + rules));
    PlanReference stale = compiled("INSERT INTO plain (id, a) SELECT * FROM source");
    run("ALTER TABLE t SET (" + rules + ")");
    assertThatThrownBy(() -> tables.executePlan(stale))
        .hasStackTraceContaining("compile the plan again");

    commit("t", writer -> writer.insert(Row.of(1, null, 1, null, 7)));
    finish(tables.executePlan(compiled("INSERT INTO summed (id, a) SELECT * FROM source")));
    assertThat(rowsOf("t")).isEqualTo("1.3.7");
  }

  private PlanReference compiled(String insert) {
    return PlanReference.fromJsonString(tables.compilePlanSql(insert).asJsonString());
  }

  private void create(String name, String properties) {
    run(
        "CREATE TABLE %s (id INT PRIMARY KEY NOT ENFORCED, s INT, a INT, t INT, b INT) WITH (%s)"
            .formatted(name, properties));
  }

  private void expect(String rows, String properties, String... queries) {
    String name = "t" + expected.size();
    create(name, properties);
    Stream.of(queries).forEach(query -> inserts.add("INSERT INTO " + name + " " + query + ";"));
    expected.put(name, rows);
  }

  private void runCases() {
    run("EXECUTE STATEMENT SET BEGIN " + String.join("\n", inserts) + " END");
    SoftAssertions.assertSoftly(
        softly ->
            expected.forEach(
                (name, rows) -> softly.assertThat(rowsOf(name)).as(name).isEqualTo(rows)));
  }

  private String rowsOf(String name) {
    return judged(name).stream()
        .map(MergeEnginesTest::text)
        .sorted()
        .collect(Collectors.joining(" "));
  }

  private static String text(Row row) {
    return IntStream.range(0, row.size())
        .mapToObj(i -> Objects.toString(row.get(i), "."))
        .collect(Collectors.joining());
  }

  private String cdc(String changes) {
    return view(changes, ChangelogMode.all());
  }

  private String upserts(String changes) {
    return view(changes, ChangelogMode.upsert(true));
  }

  private String view(String changes, ChangelogMode mode) {
    String name = "input" + views++;
    var number = BasicTypeInfo.INT_TYPE_INFO;
    RowTypeInfo type =
        new RowTypeInfo(
            new BasicTypeInfo<?>[] {number, number, number}, new String[] {"id", "s", "v"});
    var rows =
        env.fromData(Stream.of(changes.split(" ")).map(MergeEnginesTest::change).toList(), type)
            .setParallelism(1);
    Schema schema =
        Schema.newBuilder()
            .column("id", "INT NOT NULL")
            .column("s", "INT")
            .column("v", "INT")
            .primaryKey("id")
            .build();
    tables.createTemporaryView(name, tables.fromChangelogStream(rows, schema, mode));
    return name;
  }

  private static org.apache.flink.types.Row change(String text) {
    RowKind kind =
        Stream.of(RowKind.values())
            .filter(each -> text.startsWith(each.shortString()))
            .findAny()
            .orElseThrow();
    return org.apache.flink.types.Row.ofKind(
        kind,
        text.chars()
            .skip(2)
            .mapToObj(digit -> digit == '.' ? null : (Object) (digit - '0'))
            .toArray());
  }
}
