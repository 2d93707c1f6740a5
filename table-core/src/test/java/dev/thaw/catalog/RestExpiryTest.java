package dev.thaw.catalog;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.thaw.error.CommitUnknownException;
import dev.thaw.row.Row;
import dev.thaw.schema.Field;
import dev.thaw.schema.Types;
import dev.thaw.servers.Relay;
import dev.thaw.table.Cleanup;
import dev.thaw.table.Table;
import dev.thaw.testing.Judge;
import dev.thaw.testing.TestClock;
import dev.thaw.testing.Warehouse;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.data.IcebergGenerics;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Another client commits after Thaw has planned an expiry, and before the server applies it. */
class RestExpiryTest extends RestTestBase {
  private static final String COMMIT = "^POST \\S+/tables/t";
  private static final Row FIRST = Row.of(1L, "first");
  private static final Row SECOND = Row.of(1L, "second");
  private static final Row THIRD = Row.of(1L, "third");

  private Table table;
  private long first;
  private long second;

  /** Three snapshots that share no data file. */
  private void create(String version) {
    table = newTable(Map.of("format-version", version));
    first = Warehouse.insert(table, FIRST);
    table.edit().truncate();
    second = Warehouse.insert(table, SECOND);
    table.edit().truncate();
    Warehouse.insert(table, THIRD);
  }

  @ParameterizedTest
  @CsvSource({"2, true", "3, true", "2, false"})
  void keepsASnapshotThatIsTaggedMeanwhile(String version, String guardTags) {
    create(version);
    table = open(Map.of("rest.guard-tags", guardTags)).loadTable(name);
    Snapshot before = judged().snapshot(second);
    relay.beforeNext(COMMIT, this::tagSecond);

    Cleanup.Expired expired = expire();

    assertSecondIsKept();
    assertThat(judged().refs().get("audit").maxRefAgeMs()).isEqualTo(Long.MAX_VALUE / 2);
    assertThat(judged().snapshot(second).sequenceNumber()).isEqualTo(before.sequenceNumber());
    assertThat(judged().snapshot(second).timestampMillis()).isEqualTo(before.timestampMillis());
    assertThat(judged().snapshots()).hasSize(2);
    assertThat(expired.dataFiles()).isEqualTo(1);

    // The upsert reaches the old row only if the table's sequence number has not gone back.
    Warehouse.insert(table, FIRST);
    assertThat(rows("main")).containsExactly(FIRST);
  }

  @Test
  void keepsBranchesThatAreCreatedAndWrittenMeanwhile() {
    create("2");
    relay.beforeNext(
        COMMIT,
        () -> {
          judged()
              .manageSnapshots()
              .createBranch("idle", second)
              .createBranch("busy", first)
              .commit();
          judged().newAppend().toBranch("busy").commit();
        });

    expire();

    assertThat(rows("idle")).containsExactly(SECOND);
    assertThat(rows("busy")).containsExactly(FIRST);
  }

  @Test
  void keepsATagOfTheSameMomentInAutomaticExpiry() {
    create("2");
    table.alter().setProperty("history.expire.auto.hourly-tags", "false").commit();
    TestClock.of(table).advance(Duration.ofDays(30));
    relay.beforeNext(COMMIT, this::tagSecond);

    table.cleanup().applyRetention();

    assertThat(judged().snapshot(first)).isNull();
    assertSecondIsKept();
  }

  @Test
  void doesNotTakeTheVersionBeforeItsLogForAnotherName() {
    create("2");
    table.updateProperties(
        Map.of(
            "write.metadata.delete-after-commit.enabled", "false",
            "write.metadata.previous-versions-max", "2"),
        Set.of());
    judged().expireSnapshots().expireSnapshotId(first).cleanExpiredFiles(false).commit();

    assertThat(expire().dataFiles()).isEqualTo(1);
  }

  @Test
  void keepsTheTagWhenTheReplyIsLost() {
    create("2");
    relay.failNext(COMMIT, Relay.Fault.LOSE_REPLY, this::tagSecond);

    expire();

    assertSecondIsKept();
  }

  @ParameterizedTest
  @CsvSource({"true", "false"})
  void theNextCommitOrCleanUpRestoresTheTagIfTheExpiryCouldNot(boolean commits) {
    create("2");
    Table impatient = open(Map.of("rest.client.max-retries", "0")).loadTable(name);
    relay.beforeNext(
        COMMIT,
        () -> {
          tagSecond();
          relay.failNext("^GET ", Relay.Fault.BUSY);
        });
    assertThatThrownBy(() -> impatient.cleanup().newExpiry().olderThan(soon()).commit())
        .isInstanceOf(CommitUnknownException.class);
    judged().updateProperties().set("other", "commit").commit();

    if (commits) {
      Warehouse.insert(table, FIRST);
    } else {
      table.cleanup().newOrphanSearch().find();
    }

    assertSecondIsKept();
  }

  @Test
  void deletesNoFileIfTheMetadataLogCannotTell() {
    create("2");
    List<Path> data = Warehouse.files(Path.of(table.location(), "data"));
    relay.beforeNext(
        COMMIT,
        () -> {
          tagSecond();
          relay.beforeNext(
              "^GET ",
              () -> {
                for (int i = 0; i < 8; i++) {
                  judged().updateProperties().set("count", "" + i).commit();
                }
              });
        });

    assertThatThrownBy(this::expire).hasMessageContaining("cannot tell");

    assertThat(data).allSatisfy(file -> assertThat(file).exists());
    Warehouse.insert(table, FIRST);
  }

  @Test
  void removesUnusedSchemasOnlyIfNoSnapshotCameBack() {
    create("2");
    table.alter().addColumn(Field.optional("more", Types.INT)).commit();
    Warehouse.insert(table, Row.of(1L, "fourth", 4));
    relay.beforeNext(COMMIT, this::tagSecond);
    table.cleanup().newExpiry().olderThan(soon()).cleanExpiredMetadata(true).commit();
    assertThat(judged().schemas()).hasSize(2);

    judged().manageSnapshots().removeTag("audit").commit();
    table.cleanup().newExpiry().olderThan(soon()).cleanExpiredMetadata(true).commit();

    assertThat(judged().schemas()).hasSize(1);
    assertThat(judged().properties()).doesNotContainKey("thaw.unchecked-expiry");
  }

  @ParameterizedTest
  @CsvSource({"2", "3"})
  void losesNoUpdateWithoutGuardTags(String version) {
    create(version);
    Table one = open(Map.of("rest.guard-tags", "false")).loadTable(name);
    Table other = open(Map.of("rest.guard-tags", "false")).loadTable(name);
    relay.beforeNext(COMMIT, () -> CatalogContract.increment(other));

    CatalogContract.increment(one);

    assertThat(judged().properties()).containsEntry("count", "2");
    assertThat(judged().refs()).containsOnlyKeys("main");
    assertThat(judged().snapshots()).hasSize(5);
    Warehouse.insert(one, FIRST);
    assertThat(rows("main")).containsExactly(FIRST);
  }

  private void tagSecond() {
    judged()
        .manageSnapshots()
        .createTag("audit", second)
        .setMaxRefAgeMs("audit", Long.MAX_VALUE / 2)
        .commit();
  }

  private void assertSecondIsKept() {
    assertThat(relay.hasStruck()).isTrue();
    assertThat(rows("audit")).containsExactly(SECOND);
    assertThat(table.newScan("audit").rows().toList()).containsExactly(SECOND);
  }

  private Cleanup.Expired expire() {
    return table.cleanup().newExpiry().olderThan(soon()).commit();
  }

  private static Instant soon() {
    return Instant.now().plusSeconds(60);
  }

  private org.apache.iceberg.Table judged() {
    return iceberg.loadTable(TableIdentifier.of(name.database(), name.table()));
  }

  private List<Row> rows(String ref) {
    org.apache.iceberg.Table judged = judged();
    assertThat(judged.refs()).containsKey(ref);
    return Judge.rows(
        judged.schema(),
        IcebergGenerics.read(judged).useSnapshot(judged.snapshot(ref).snapshotId()).build());
  }
}
