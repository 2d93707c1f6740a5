package dev.thaw.simulation;

import dev.thaw.error.MissingFileException;
import dev.thaw.error.StorageException;
import dev.thaw.internal.snapshot.store.OldMetadataFiles;
import dev.thaw.io.FileStatus;
import dev.thaw.io.InputFile;
import dev.thaw.io.Storage;
import dev.thaw.simulation.Node.Kind;
import dev.thaw.testing.SameThread;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Future;
import java.util.function.Supplier;

/** The disk as one process sees it, or with a null {@code node} as it is. */
@SuppressWarnings("serial")
record NodeStorage(World world, Node node) implements Storage {
  /** Runs each request at once. An error, as of a crash, must not wait to be asked for. */
  private static final ExecutorService EARLY =
      new SameThread() {
        @Override
        public void execute(Runnable request) {
          request.run();
          try {
            ((Future<?>) request).get();
          } catch (ExecutionException | InterruptedException e) {
            if (e.getCause() instanceof Error error) {
              throw error;
            }
          }
        }
      };

  /** In an object store, requests run as early or as late as they could on other threads. */
  @Override
  public ExecutorService executorFor(String location) {
    if (node == null || world.scenario().inFolder()) {
      return null;
    }
    return world.random().nextBoolean() ? EARLY : SameThread.LATE;
  }

  @Override
  public InputFile open(String location) {
    byte[] content = call(Kind.READ, "open", location, () -> contentOf(location));
    return new InputFile() {
      @Override
      public String location() {
        return location;
      }

      @Override
      public long length() {
        return content.length;
      }

      @Override
      public void read(long position, byte[] target, int offset, int length) {
        // An object store, unlike a POSIX file system, does not keep a deleted file for its
        // readers.
        byte[] source =
            call(
                Kind.READ,
                "read",
                location,
                () -> world.scenario().inFolder() ? content : contentOf(location));
        System.arraycopy(source, (int) position, target, offset, length);
      }

      @Override
      public void close() {}
    };
  }

  @Override
  public OutputStream create(String location) {
    run("create", location, () -> put(location, new byte[0]));
    return new ByteArrayOutputStream() {
      private boolean closed;

      @Override
      public void close() {
        if (!closed) {
          closed = true;
          // What is left if the call fails, as when the disk is full.
          put(location, Arrays.copyOf(buf, count / 2));
          run("close", location, () -> put(location, toByteArray()));
        }
      }
    };
  }

  @Override
  public void delete(String location) {
    run(
        "delete",
        location,
        () -> {
          world.model().checkUnneeded(location);
          world.disk().remove(location);
        });
  }

  @Override
  public FileStatus status(String location) {
    return call(Kind.READ, "look up", location, () -> world.disk().status(location));
  }

  @Override
  public List<FileStatus> list(String folder) {
    return call(Kind.READ, "list", folder, () -> world.disk().list(folder));
  }

  @Override
  public boolean createIfAbsent(String location, byte[] content) {
    Model.Intent intent = node.intent();
    return call(
        Kind.SWAP,
        "link",
        location,
        () -> {
          boolean free = world.disk().get(location) == null;
          if (free) {
            put(location, content);
            if (OldMetadataFiles.numberOf(location)
                > OldMetadataFiles.numberOf(world.model().currentFile())) {
              world.model().committed(location, intent);
            }
          }
          return free;
        });
  }

  @Override
  public void replace(String location, byte[] content) {
    run(
        "replace",
        location,
        () -> {
          world.model().checkUnneeded(location);
          put(location, content);
        });
  }

  @Override
  public void createFolder(String folder) {}

  @Override
  public void deleteFolder(String folder) {
    throw new AssertionError("Nothing here may delete the folder " + folder);
  }

  private byte[] contentOf(String location) {
    Disk.File file = world.disk().get(location);
    if (file == null) {
      throw new MissingFileException(location, null);
    }
    return file.content();
  }

  private void put(String location, byte[] content) {
    world.disk().put(location, content, world.scheduler().now());
  }

  private void run(String what, String location, Runnable effect) {
    call(
        Kind.WRITE,
        what,
        location,
        () -> {
          effect.run();
          return null;
        });
  }

  private <T> T call(Kind kind, String what, String location, Supplier<T> effect) {
    return node == null
        ? effect.get()
        : node.call(
            kind,
            what,
            location,
            effect,
            () -> new StorageException(what, location, new IOException("simulated")));
  }
}
