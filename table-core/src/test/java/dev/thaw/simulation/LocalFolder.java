package dev.thaw.simulation;

import dev.thaw.internal.data.spill.Workspace;
import dev.thaw.simulation.Trace.Event;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;

/** The real folder that holds the key indexes of a run's processes, and what goes wrong in it. */
record LocalFolder(World world, Path folder) {
  /** For a new process. Its index may have no room at all, or room for a file or two. */
  Workspace workspace() {
    return new Workspace(1 << 20, folder, world.anyOf(List.of(0L, 400L, 1L << 30, 1L << 30)));
  }

  void startDamaging(int times) {
    for (int i = 0; i < times; i++) {
      world.scheduler().spawn(world.random().nextInt(8_000), this::damage);
    }
  }

  private void damage() {
    try {
      // A file that is being written has a random name, which must not decide anything.
      List<Path> files =
          contents().stream()
              .filter(file -> Files.isRegularFile(file) && !file.toString().endsWith(".tmp"))
              .toList();
      int way = world.random().nextInt(3);
      if (files.isEmpty()) {
        return;
      }
      world.trace().add("disk", Event.INDEX_DAMAGED, "way " + way, files.size());
      if (way == 0) {
        empty();
        return;
      }
      for (Path file : files) {
        byte[] bytes = Files.readAllBytes(file);
        if (bytes.length > 0 && world.random().nextBoolean()) {
          int at = world.random().nextInt(bytes.length);
          bytes[at] ^= (byte) (1 << world.random().nextInt(8));
          Files.write(file, way == 1 ? bytes : Arrays.copyOf(bytes, at));
        }
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  void empty() throws IOException {
    for (Path path : contents()) {
      Files.deleteIfExists(path);
    }
  }

  /** Each file comes before its folder. */
  private List<Path> contents() throws IOException {
    try (Stream<Path> paths = Files.walk(folder)) {
      return paths.skip(1).sorted(Comparator.reverseOrder()).toList();
    }
  }
}
