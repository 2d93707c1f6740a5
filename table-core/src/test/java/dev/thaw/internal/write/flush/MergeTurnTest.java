package dev.thaw.internal.write.flush;

import static org.assertj.core.api.Assertions.assertThat;

import dev.thaw.internal.TableAccess;
import dev.thaw.internal.data.spill.Workspace;
import dev.thaw.internal.snapshot.commit.CommitLoop;
import dev.thaw.internal.snapshot.store.TableHandle;
import dev.thaw.io.InputFile;
import dev.thaw.row.Change;
import dev.thaw.row.ChangeKind;
import dev.thaw.row.Row;
import dev.thaw.schema.Schema;
import dev.thaw.schema.Types;
import dev.thaw.table.Table;
import dev.thaw.testing.Judge;
import dev.thaw.testing.Warehouse;
import dev.thaw.testing.WatchedStorage;
import java.nio.file.Path;
import java.time.Instant;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class MergeTurnTest {
  private static final Schema SCHEMA =
      Schema.builder()
          .required("id", Types.LONG)
          .optional("n", Types.LONG)
          .primaryKey("id")
          .build();

  @TempDir Path folder;
  private Table table;

  @BeforeEach
  void createTable() {
    table =
        Warehouse.newTable(
            folder,
            SCHEMA,
            "",
            "merge-engine",
            "aggregation",
            "fields.n.aggregate-function",
            "sum",
            "commit.retry.num-retries",
            "4");
  }

  @Test
  void aCommitThatIsAlwaysOvertakenWhileItMergesAgainClaimsItsTurn() {
    AtomicLong now = new AtomicLong(System.currentTimeMillis());
    AtomicLong rivals = new AtomicLong();
    WatchedStorage slow =
        new WatchedStorage() {
          @Override
          public InputFile open(String location) {
            TableHandle rival = TableAccess.handle(table);
            if (location.contains("-changes")
                && !new MergeTurn(rival, "main").waitsAt(rival.refresh())) {
              now.addAndGet(1000);
              rivals.incrementAndGet();
              Warehouse.insert(table, Row.of(1L, 1L));
            }
            return super.open(location);
          }
        };
    Table overtaken = Warehouse.reopen(table, slow);
    TableAccess.handle(overtaken).useClock(() -> Instant.ofEpochMilli(now.get()));
    try (TestSink sink = new TestSink(overtaken, 1, Workspace.standard())) {
      sink.flush(new Change(ChangeKind.INSERT, Row.of(1L, 100L)));
      Warehouse.insert(table, Row.of(1L, 10L));
      sink.commit();
    }
    assertThat(rivals).hasValue(2);
    assertThat(Judge.rows(table)).containsExactly(Row.of(1L, 112L));
    assertThat(Judge.load(table).properties()).doesNotContainKey("thaw.merge-turn.main");
  }

  @Test
  void theClaimOfACommitThatDiedRunsOut() {
    CommitLoop.commit(
        TableAccess.handle(table),
        base -> base.withProperty("thaw.merge-turn.main", "200 ms for another"));
    Warehouse.insert(table, Row.of(1L, 1L));
    assertThat(Judge.rows(table)).containsExactly(Row.of(1L, 1L));
    assertThat(Judge.load(table).properties()).doesNotContainKey("thaw.merge-turn.main");
  }
}
