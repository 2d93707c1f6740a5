package dev.thaw.internal.read.index;

import static java.nio.file.StandardOpenOption.READ;

import dev.thaw.internal.base.task.Cancellation;
import dev.thaw.internal.data.spill.Workspace;
import dev.thaw.internal.snapshot.manifest.ContentFile;
import dev.thaw.internal.snapshot.store.TableHandle;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One index's files on local disk, under its budget. No method fails for a full or broken disk:
 * each says that it has nothing, and the index reads the data files instead.
 */
final class LocalDisk implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(LocalDisk.class);
  private static final int MAX_OPEN_FILES = 256;
  private static final long BYTES_PER_SPACE_CHECK = 16 << 20;

  private final TableHandle table;
  private final Workspace workspace;
  // In order of use.
  private final Map<Path, FileChannel> open = new LinkedHashMap<>(16, 0.75f, true);
  private final SegmentCursor cursor = new SegmentCursor(segment -> channelOf(segment.path()));
  private @Nullable Path folder;
  private long usedBytes;
  private long spaceCheckedUpTo;
  private boolean warned;

  LocalDisk(TableHandle table, Workspace workspace) {
    this.table = table;
    this.workspace = workspace;
  }

  private Path folder() throws IOException {
    if (folder == null) {
      folder = IndexFolder.in(workspace.spillFolder());
    }
    return folder;
  }

  /** The segment that this or an earlier index has written under a name, if it is intact. */
  @Nullable Segment find(ContentFile data, String name) {
    if (workspace.indexBytes() == 0) {
      return null;
    }
    try {
      Path path = folder().resolve(SegmentFiles.prefixOf(table, data) + name);
      if (!Files.exists(path)) {
        return null;
      }
      try (FileChannel file = FileChannel.open(path, READ)) {
        Segment segment = Segment.open(path, file);
        return usedBytes + segment.diskBytes() > workspace.indexBytes()
            ? null
            : adopt(data, segment);
      }
    } catch (IOException e) {
      warn(e);
      return null;
    }
  }

  /** Writes the rows that {@code source} visits. Returns null if there is no room for them. */
  @Nullable Segment write(ContentFile data, String name, Consumer<Consumer<IndexedRow>> source) {
    if (workspace.indexBytes() == 0) {
      return null;
    }
    Path partial = null;
    try {
      // The folder may have been removed since it was last used.
      folder = folder != null && Files.isDirectory(folder) ? folder : null;
      Path path = folder().resolve(SegmentFiles.prefixOf(table, data) + name);
      checkRoom(1);
      partial = Files.createTempFile(folder(), SegmentFiles.prefixOf(table, data), ".tmp");
      Segment segment = writeTo(partial, path, source);
      checkRoom(segment.diskBytes());
      Files.move(partial, path, StandardCopyOption.ATOMIC_MOVE);
      closeChannel(path);
      return adopt(data, segment);
    } catch (IOException | UncheckedIOException e) {
      warn(e);
      return null;
    } finally {
      if (partial != null) {
        partial.toFile().delete();
      }
    }
  }

  private Segment writeTo(Path partial, Path path, Consumer<Consumer<IndexedRow>> source)
      throws IOException {
    try (OutputStream out = Files.newOutputStream(partial)) {
      Segment.Writer writer = new Segment.Writer(path, out);
      source.accept(
          row -> {
            try {
              writer.add(row);
              checkRoom(writer.length());
            } catch (IOException e) {
              throw new UncheckedIOException(e);
            }
          });
      return writer.finish();
    }
  }

  /** An index leaves as much space free as it takes, since spilling must not fail because of it. */
  private void checkRoom(long moreBytes) throws IOException {
    long total = usedBytes + moreBytes;
    if (total > workspace.indexBytes()) {
      throw new IOException("it has reached 'key-index-size'");
    } else if (total > spaceCheckedUpTo) {
      if (total + BYTES_PER_SPACE_CHECK > workspace.spillFolder().toFile().getUsableSpace()) {
        throw new IOException("the disk is missing or short of space");
      }
      spaceCheckedUpTo = total + BYTES_PER_SPACE_CHECK;
    }
  }

  private Segment adopt(ContentFile data, Segment segment) {
    usedBytes += segment.diskBytes();
    IndexFolder.use(segment.path());
    SegmentFiles.watch(segment.path(), table.storage(), data.location());
    return segment;
  }

  /** See {@link SegmentCursor#seek}. Fails if the segment is damaged or gone. */
  @Nullable IndexedRow seek(Segment segment, int position) throws IOException {
    return cursor.seek(segment, position);
  }

  private FileChannel channelOf(Path path) throws IOException {
    FileChannel channel = open.get(path);
    if (channel == null) {
      if (open.size() == MAX_OPEN_FILES) {
        closeChannel(open.keySet().iterator().next());
      }
      channel = FileChannel.open(path, READ);
      open.put(path, channel);
    }
    return channel;
  }

  /** Stops using a segment. If it is still {@code useful}, it stays a while for another index. */
  void release(Segment segment, boolean useful) {
    closeChannel(segment.path());
    giveBack(segment.diskBytes());
    IndexFolder.release(segment.path(), useful);
  }

  private void giveBack(long bytes) {
    usedBytes -= bytes;
    spaceCheckedUpTo = Math.min(spaceCheckedUpTo, usedBytes + BYTES_PER_SPACE_CHECK);
  }

  /** Writes up to {@code count} numbers to a private file. Returns null if there is no room. */
  @Nullable Scratch spill(long count, Consumer<LongConsumer> source) {
    try {
      checkRoom(count * Long.BYTES);
      Scratch scratch = Scratch.write(workspace.spillFolder(), source);
      usedBytes += scratch.diskBytes();
      return scratch;
    } catch (IOException | UncheckedIOException e) {
      warn(e);
      return null;
    }
  }

  void release(Scratch scratch) {
    giveBack(scratch.diskBytes());
    try {
      scratch.close();
    } catch (IOException e) {
      warn(e);
    }
  }

  private void closeChannel(Path path) {
    try (FileChannel channel = open.remove(path)) {
      LOG.trace("Closing {}", channel);
    } catch (IOException e) {
      warn(e);
    }
  }

  /** Logs the first problem, since the same one tends to follow for every file. */
  void warn(Exception problem) {
    // An interrupt closes files too.
    Cancellation.check();
    if (!warned && workspace.indexBytes() > 0) {
      warned = true;
      LOG.warn(
          "Table {}: a part of its key index in {} cannot be kept, so look-ups are slower: {}."
              + " See the options 'key-index-size' and 'spill-directory'.",
          table.name(),
          workspace.spillFolder(),
          problem.getMessage());
    }
  }

  @Override
  public void close() {
    List.copyOf(open.keySet()).forEach(this::closeChannel);
  }
}
