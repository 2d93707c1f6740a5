package dev.thaw.internal.snapshot.archive;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.thaw.error.CorruptFileException;
import dev.thaw.error.MissingFileException;
import dev.thaw.error.NotFoundException;
import dev.thaw.internal.base.path.Locations;
import dev.thaw.internal.snapshot.store.TableHandle;
import dev.thaw.internal.storage.ReadOnlyStorage;
import dev.thaw.io.FileStatus;
import dev.thaw.io.InputFile;
import java.time.Instant;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.ExecutorService;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Read-only storage in which a file that expiry has deleted is read from its copy in a pack. */
@SuppressWarnings("serial") // Only a Recall is sent to other processes, which open their own.
final class ArchivedFiles implements ReadOnlyStorage {
  private static final int CACHED_BLOCKS = 16;

  private record Block(Pack pack, int number) {}

  private final TableHandle table;
  private final RecalledSnapshots snapshots;
  // An hour of a busy sink has many files, so the indexes yield when memory is short.
  private final Cache<Pack, PackIndex> indexes =
      Caffeine.newBuilder().executor(Runnable::run).softValues().build();
  private final Cache<Block, byte[]> blocks =
      Caffeine.newBuilder().executor(Runnable::run).maximumSize(CACHED_BLOCKS).build();
  private volatile List<Pack> packs = List.of();

  ArchivedFiles(TableHandle table, RecalledSnapshots snapshots) {
    this.table = table;
    this.snapshots = snapshots;
  }

  @Override
  public InputFile open(String location) {
    return open(location, 0);
  }

  @Override
  public InputFile open(String location, long likelyLength) {
    return new Either(location, likelyLength);
  }

  @Override
  public @Nullable ExecutorService executorFor(String location) {
    return table.storage().executorFor(location);
  }

  /** Null if no pack has it. It may have been packed since the last look at the table. */
  private @Nullable Packed find(String location) {
    Packed found = search(location);
    return found != null ? found : findAfterRefresh(location);
  }

  /** Files that are fetched side by side share one refresh. */
  private synchronized @Nullable Packed findAfterRefresh(String location) {
    Packed found = search(location);
    if (found == null) {
      packs = snapshots.packsIn(table.storage(), table.refresh());
      found = search(location);
    }
    return found;
  }

  private @Nullable Packed search(String location) {
    UUID key = PackIndex.keyOf(location);
    for (Pack pack : packs) {
      PackIndex index = indexes.get(pack, Pack::index);
      PackIndex.Extent extent = index.find(key);
      if (extent != null) {
        return new Packed(location, pack, index, extent);
      }
    }
    return null;
  }

  /** A file in its place or else in a pack. Expiry may delete it while it is being read. */
  private final class Either implements InputFile {
    private final String location;
    private volatile InputFile file;

    Either(String location, long likelyLength) {
      this.location = location;
      InputFile opened;
      try {
        opened = table.storage().open(location, likelyLength);
      } catch (MissingFileException e) {
        opened = packed();
      }
      file = opened;
    }

    private Packed packed() {
      Packed packed = find(location);
      if (packed == null) {
        throw new NotFoundException(
            ("That past snapshot cannot be read, since its file %s is gone and the archive has no"
                    + " copy. An expiry may have removed it. Ask for a full hour or a later time.")
                .formatted(location));
      }
      return packed;
    }

    private void use(Consumer<InputFile> action) {
      InputFile used = file;
      try {
        action.accept(used);
      } catch (MissingFileException e) {
        if (used instanceof Packed) {
          throw e;
        }
        file = packed();
        used.close();
        action.accept(file);
      }
    }

    @Override
    public String location() {
      return location;
    }

    @Override
    public long length() {
      use(InputFile::length);
      return file.length();
    }

    @Override
    public void read(long position, byte[] target, int offset, int length) {
      use(current -> current.read(position, target, offset, length));
    }

    @Override
    public void expect(List<Range> ranges) {
      use(current -> current.expect(ranges));
    }

    @Override
    public void close() {
      file.close();
    }
  }

  private final class Packed implements InputFile {
    private final String location;
    private final Pack pack;
    private final PackIndex index;
    private final PackIndex.Extent extent;

    Packed(String location, Pack pack, PackIndex index, PackIndex.Extent extent) {
      this.location = location;
      this.pack = pack;
      this.index = index;
      this.extent = extent;
    }

    @Override
    public String location() {
      return location;
    }

    @Override
    public long length() {
      return extent.length();
    }

    @Override
    public void read(long position, byte[] target, int offset, int length) {
      if (position < 0 || position > extent.length() - length) {
        throw new CorruptFileException(location, "it ends before offset " + (position + length));
      }
      for (int done = 0; done < length; ) {
        long at = extent.start() + position + done;
        byte[] block =
            blocks.get(
                new Block(pack, (int) (at / PackIndex.BLOCK_BYTES)),
                key -> pack.block(index, key.number));
        int start = (int) (at % PackIndex.BLOCK_BYTES);
        int count = Math.min(length - done, PackIndex.BLOCK_BYTES - start);
        System.arraycopy(block, start, target, offset + done, count);
        done += count;
      }
    }

    @Override
    public void close() {}
  }

  @Override
  public @Nullable FileStatus status(String location) {
    FileStatus inPlace = table.storage().status(location);
    Packed packed = inPlace == null ? find(location) : null;
    // The index of a pack stays in memory after the pack is deleted.
    return packed == null || table.storage().status(packed.pack.location()) == null
        ? inPlace
        : new FileStatus(Locations.name(location), false, packed.length(), Instant.EPOCH);
  }

  @Override
  public List<FileStatus> list(String folder) {
    return table.storage().list(folder);
  }

  @Override
  public RuntimeException refusal() {
    return readOnly();
  }

  static IllegalStateException readOnly() {
    return new IllegalStateException("A table with archived snapshots is only for reading");
  }
}
