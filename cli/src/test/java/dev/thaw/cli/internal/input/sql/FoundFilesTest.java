package dev.thaw.cli.internal.input.sql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.thaw.cli.internal.input.InputFolder;
import dev.thaw.cli.internal.input.ListedFile;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.apache.flink.connector.file.src.FileSourceSplit;
import org.apache.flink.connector.file.src.FileSourceSplitSerializer;
import org.apache.flink.connector.file.src.PendingSplitsCheckpoint;
import org.apache.flink.connector.file.src.PendingSplitsCheckpointSerializer;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class FoundFilesTest {
  @TempDir Path folder;
  private Path rows;
  private ListedFile listed;

  @BeforeEach
  void findAFile() throws IOException {
    rows = Files.writeString(Files.createDirectory(folder.resolve("in")).resolve("a.csv"), "1\n");
    listed = input("in").list().get(0);
  }

  private InputFolder input(String name) {
    return new InputFolder(new org.apache.flink.core.fs.Path(folder + "/" + name), null);
  }

  @Test
  void theStateOfFlinksSourceStillOpens() throws IOException {
    var flink = new PendingSplitsCheckpointSerializer<>(FileSourceSplitSerializer.INSTANCE);
    byte[] stored =
        flink.serialize(
            PendingSplitsCheckpoint.fromCollectionSnapshot(
                List.of(OrderedFileSource.split(listed)), List.of(listed.path())));

    FoundFiles state = new FoundFiles.Serializer().deserialize(flink.getVersion(), stored);
    assertThat(state.pending()).extracting(FileSourceSplit::path).containsExactly(listed.path());
    assertThat(state.foundByPath()).containsExactly(listed.path());
  }

  @Test
  void aFoundFileMayGoButNotChangeOrMove() throws IOException {
    List<ListedFile> found = List.of(listed);
    Files.writeString(rows, "1\n2\n");
    assertThatThrownBy(() -> FolderWatcher.checkUnchanged(input("in"), found))
        .hasMessageContaining("a.csv has changed");
    Files.move(rows, Files.createDirectory(folder.resolve("moved")).resolve("a.csv"));
    FolderWatcher.checkUnchanged(input("in"), found);
    assertThatThrownBy(() -> FolderWatcher.checkUnchanged(input("moved"), found))
        .hasMessageContaining("would all count as new");
  }
}
