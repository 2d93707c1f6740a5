package dev.thaw.flink.common.internal.storage;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.thaw.error.CorruptFileException;
import dev.thaw.error.InvalidInputException;
import dev.thaw.error.MissingFileException;
import dev.thaw.error.StorageException;
import dev.thaw.error.UnsupportedFeatureException;
import dev.thaw.flink.testing.TestFileSystemFactory;
import dev.thaw.io.FileStatus;
import dev.thaw.io.InputFile;
import dev.thaw.io.Storage;
import java.nio.file.Path;
import org.apache.flink.util.InstantiationUtil;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class FlinkStorageTest {
  private static final byte[] CONTENT = {0, 1, 2, 3, 4};
  private final Storage storage = new FlinkStorage();
  @TempDir Path folder;

  private String remote(String name) {
    return TestFileSystemFactory.locationOf(folder) + "/" + name;
  }

  @ParameterizedTest
  @ValueSource(strings = {"plain", "day=10%3A30", "a b+c%20", "100%", "what?#1"})
  void takesNamesLiterally(String name) throws Exception {
    InstantiationUtil.clone(storage).write(remote("new/" + name), CONTENT);
    assertThat(folder.resolve("new").resolve(name)).hasBinaryContent(CONTENT);
    assertThat(storage.readAll(remote("new/" + name))).isEqualTo(CONTENT);
    assertThat(storage.list(remote("new")))
        .containsExactly(storage.status(remote("new/" + name)))
        .extracting(FileStatus::name)
        .containsExactly(name);
    storage.delete(remote("new/" + name));
    assertThat(folder.resolve("new")).isEmptyDirectory();
  }

  @ParameterizedTest
  @ValueSource(strings = {"wh//prod/f", "wh/./f", "wh/a/../f", "wh\\prod/f"})
  void refusesToWriteUnderAnotherKeyThanTheOneGiven(String name) {
    assertThatThrownBy(() -> storage.write(remote(name), CONTENT))
        .isInstanceOf(InvalidInputException.class)
        .hasMessageContainingAll(name, "'warehouse'");
    assertThatThrownBy(() -> storage.create(remote(name)))
        .isInstanceOf(InvalidInputException.class);
    assertThat(folder).isEmptyDirectory();
  }

  @Test
  void readsRangesInAnyOrder() {
    storage.write(remote("f"), CONTENT);
    try (InputFile file = storage.open(remote("f"))) {
      assertThat(file.read(3, 2)).containsExactly(3, 4);
      assertThat(file.read(1, 1)).containsExactly(1);
      assertThatThrownBy(() -> file.read(4, new byte[2], 0, 2))
          .isInstanceOf(CorruptFileException.class);
    }
  }

  @Test
  void repeatsAWriteAndAReadThatBrokeOff() {
    storage.write(remote(TestFileSystemFactory.FLAKY), CONTENT);

    assertThat(storage.readAll(remote(TestFileSystemFactory.FLAKY))).isEqualTo(CONTENT);
  }

  @Test
  void tellsAbsenceFromFailure() {
    assertThatThrownBy(() -> storage.open(remote("none"))).isInstanceOf(MissingFileException.class);
    assertThat(storage.status(remote("none"))).isNull();
    assertThat(storage.list(remote("none"))).isEmpty();
    storage.delete(remote("none"));
    assertThatThrownBy(() -> storage.status("noscheme://bucket/f"))
        .isInstanceOf(StorageException.class)
        .hasMessageContaining("noscheme");
  }

  @Test
  void neverOverwritesAFileOrEmptiesAFolder() {
    storage.createFolder(remote("a/b"));
    storage.write(remote("a/f"), CONTENT);
    assertThat(storage.status(remote("a/b")).isFolder()).isTrue();
    assertThat(storage.list(remote("a/f"))).isEmpty();
    assertThatThrownBy(() -> storage.write(remote("a/f"), new byte[0]))
        .isInstanceOf(StorageException.class);
    assertThatThrownBy(() -> storage.delete(remote("a"))).isInstanceOf(StorageException.class);
    assertThat(storage.readAll(remote("a/f"))).isEqualTo(CONTENT);
  }

  @Test
  void promisesAtomicWritesOnlyLocally() {
    String local = "file:" + folder.resolve("v1");
    assertThat(storage.createIfAbsent(local, new byte[1])).isTrue();
    assertThat(storage.createIfAbsent(local, CONTENT)).isFalse();
    storage.replace(local, CONTENT);
    assertThat(storage.readAll(local)).isEqualTo(CONTENT);
    assertThatThrownBy(() -> storage.createIfAbsent(remote("v2"), CONTENT))
        .isInstanceOf(UnsupportedFeatureException.class)
        .hasMessageContainingAll("atomic create", "JDBC", "REST");
    assertThatThrownBy(() -> storage.replace(remote("v1"), CONTENT))
        .isInstanceOf(UnsupportedFeatureException.class);
  }
}
