package dev.thaw.catalog;

import static org.assertj.core.api.Assertions.assertThat;

import dev.thaw.row.Row;
import dev.thaw.table.Table;
import dev.thaw.testing.Judge;
import dev.thaw.testing.Warehouse;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.LocalFileSystem;
import org.apache.iceberg.hadoop.HadoopTables;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Iceberg's Hadoop catalog renames its metadata file over the one that Thaw has just created. */
@Timeout(value = 25, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class HadoopRenameTest {
  private static final Row A = Row.of(1L, "a");
  private static volatile Runnable beforeRename = () -> {};

  @TempDir Path folder;

  /** Holds a commit back after its check that the version is free. */
  public static final class HeldFileSystem extends LocalFileSystem {
    public HeldFileSystem() {
      super(new Judge.QuickFileSystem().getRawFileSystem());
    }

    @Override
    public boolean rename(org.apache.hadoop.fs.Path from, org.apache.hadoop.fs.Path to)
        throws IOException {
      if (to.getName().endsWith(".metadata.json")) {
        beforeRename.run();
      }
      return super.rename(from, to);
    }
  }

  @ParameterizedTest
  @CsvSource({"0, false", "200, false", "0, true", "200, true"})
  void keepsBothCommits(int renameDelayMillis, boolean afterOwnCommit) {
    SwapHooks storage = new SwapHooks();
    Table table = Warehouse.reopen(Warehouse.newTable(folder, Warehouse.KEYED, ""), storage);
    if (afterOwnCommit) {
      table.updateProperties(Map.of("by", "thaw"), Set.of());
    }
    CompletableFuture<Void> checked = new CompletableFuture<>();
    CompletableFuture<Void> mayRename = new CompletableFuture<>();
    beforeRename =
        () -> {
          checked.complete(null);
          mayRename.join();
        };
    Configuration hadoop = new Configuration();
    hadoop.set("fs.file.impl", HeldFileSystem.class.getName());
    hadoop.setBoolean("fs.file.impl.disable.cache", true);
    CompletableFuture<Void> start = new CompletableFuture<>();
    org.apache.iceberg.Table other = new HadoopTables(hadoop).load(table.location());
    CompletableFuture<Void> iceberg =
        start.thenRunAsync(() -> other.updateProperties().set("by", "iceberg").commit());
    storage.before.set(
        () -> {
          start.complete(null);
          CompletableFuture.anyOf(checked, iceberg).join();
        });
    storage.after.set(
        () -> {
          mayRename.completeOnTimeout(null, renameDelayMillis, TimeUnit.MILLISECONDS);
          if (renameDelayMillis == 0) {
            iceberg.join();
          }
        });

    Warehouse.insert(table, A);
    iceberg.join();

    assertThat(Judge.rows(table)).containsExactly(A);
    assertThat(Judge.load(table).properties()).containsEntry("by", "iceberg");
  }

  @Test
  void doesNotWaitForTheFileOfAWriterThatDied() throws IOException {
    Table table = Warehouse.newTable(folder, Warehouse.KEYED, "");
    Path left = Path.of(table.location(), "metadata", UUID.randomUUID() + ".metadata.json");
    Files.setLastModifiedTime(Files.createFile(left), FileTime.fromMillis(0));

    Warehouse.insert(table, A);

    assertThat(Judge.rows(table)).containsExactly(A);
  }
}
