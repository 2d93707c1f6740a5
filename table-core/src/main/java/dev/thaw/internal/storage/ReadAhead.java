package dev.thaw.internal.storage;

import dev.thaw.internal.base.path.FileNames;
import dev.thaw.internal.base.path.Locations;
import dev.thaw.io.InputFile;
import dev.thaw.io.Storage;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Reads files that never change, and fetches those that a reader announces before it gets to them.
 * An announcement is only a hint: it affects neither what is read nor the order, never fails, and
 * needs no closing. For a storage without an executor this only opens files. Safe for several
 * threads.
 */
public final class ReadAhead {
  private static final long UNKNOWN_FILE_BYTES = 64 << 10;

  /**
   * A file that will be read.
   *
   * @param length as a manifest gives it, or 0
   * @param wantedBytes about how much of it
   * @param rehearsal gives work for another thread, which begins to read a large file in the same
   *     way. The ranges that it {@linkplain InputFile#expect expects} are then fetched too.
   */
  public record Wanted(
      String location, long length, long wantedBytes, @Nullable Supplier<Runnable> rehearsal) {
    /** For a file of which only the end is fetched ahead, which is all of a small one. */
    public Wanted(String location, long length) {
      this(location, length, 0, null);
    }

    private long endBytes() {
      return length <= 0 ? UNKNOWN_FILE_BYTES : Math.min(length, RemoteFile.TAIL_BYTES);
    }
  }

  /** Readers with the same owner use each other's bytes, so they must have the same access. */
  public static final class Owner {
    private volatile Object identity = new Object();
  }

  private final Storage storage;
  private final FetchCache cache;
  private final @Nullable Object version;
  private volatile Owner owner;

  public ReadAhead(Storage storage) {
    this(storage, FetchCache.SHARED);
  }

  ReadAhead(Storage storage, FetchCache cache) {
    this(storage, cache, new Owner(), null);
  }

  private ReadAhead(Storage storage, FetchCache cache, Owner owner, @Nullable Object version) {
    this.storage = storage;
    this.cache = cache;
    this.owner = owner;
    this.version = version;
  }

  /**
   * A view for data and delete files. Thaw never uses a name twice, but others may, so what is
   * fetched of their files serves only the views of an equal version.
   */
  public ReadAhead asOf(Object tableVersion) {
    return new ReadAhead(storage, cache, owner, tableVersion);
  }

  public Storage storage() {
    return storage;
  }

  /** Whether it is worth announcing this file. */
  public boolean isRemote(String location) {
    return storage.executorFor(location) != null;
  }

  /** See {@link Storage#open(String, long)}. */
  public InputFile open(String location, long likelyLength) {
    if (!isRemote(location)) {
      return storage.open(location);
    }
    FetchCache.Key key = endOf(location);
    FetchCache.Part end = cache.get(key, () -> fetchEnd(location, likelyLength));
    Supplier<RemoteFile.Source> sources = end.sources();
    return new RemoteFile(
        location,
        end.fileLength(),
        sources != null ? sources : () -> reopening(location, end.fileLength()),
        end.bytes(),
        new CachedParts(key, end.fileLength()));
  }

  public byte[] readAll(String location, long likelyLength) {
    if (!isRemote(location)) {
      return storage.readAll(location);
    }
    try (InputFile file = open(location, likelyLength)) {
      expectAll(file);
      return file.readAll();
    }
  }

  /** Announces a {@link #readAll}. */
  public Wanted whole(String location, long length) {
    Runnable rehearsal =
        () -> {
          try (InputFile file = open(location, length)) {
            expectAll(file);
          }
        };
    return new Wanted(location, length, length, () -> rehearsal);
  }

  private static void expectAll(InputFile file) {
    file.expect(List.of(new InputFile.Range(0, file.length())));
  }

  /** Saves fetching a small file that the caller has written. */
  public void remember(String location, byte[] content) {
    if (content.length <= RemoteFile.TAIL_BYTES) {
      cache.put(endOf(location), new FetchCache.Part(content, content.length, null));
    }
  }

  /** Makes later reads ask the storage again, as when a file was found damaged. */
  public void forget() {
    owner.identity = new Object();
  }

  public void shareWith(Owner shared) {
    owner = shared;
  }

  private FetchCache.Key endOf(String location) {
    boolean lasting = version == null || FileNames.isOurs(Locations.name(location));
    return new FetchCache.Key(
        lasting ? owner.identity : List.of(owner.identity, version), location, -1, -1);
  }

  private FetchCache.Part fetchEnd(String location, long likelyLength) {
    try (InputFile file = storage.open(location, likelyLength)) {
      if (file instanceof RemoteFile remote) {
        return remote.end();
      }
      int count = (int) Math.min(file.length(), RemoteFile.TAIL_BYTES);
      return new FetchCache.Part(file.read(file.length() - count, count), file.length(), null);
    }
  }

  /** For a user's own storage, whose open files may not be safe for several threads. */
  private RemoteFile.Source reopening(String location, long length) {
    return (position, target, offset, count) -> {
      try (InputFile file = storage.open(location, length)) {
        file.read(position, target, offset, count);
      }
    };
  }

  private boolean startEnd(Wanted file) {
    return !isRemote(file.location())
        || cache.start(
            storage,
            endOf(file.location()),
            file.endBytes(),
            () -> fetchEnd(file.location(), file.length()));
  }

  /**
   * Requests the ends of the first of these files, up to one of some shares of a reader's window.
   */
  public void fetchSome(List<Wanted> files, int shares) {
    long room = cache.windowBytes() / shares;
    for (Wanted file : files.subList(0, Math.min(files.size(), Request.AT_ONCE))) {
      room -= file.endBytes();
      if (room < 0 || !startEnd(file)) {
        return;
      }
    }
  }

  /** Announces files in the order of reading. Nothing is fetched until one of them is reached. */
  public Series series(List<Wanted> files) {
    return new Series(files);
  }

  /** Files that one thread reads in order. It may skip some, and begin again. */
  public final class Series {
    private final List<Wanted> files;
    private final Map<String, Integer> places = new HashMap<>();
    private final long[] bytesBefore;
    private volatile int reached;
    private int next;

    private Series(List<Wanted> wanted) {
      this.files =
          wanted.stream()
              .filter(file -> places.putIfAbsent(file.location(), places.size()) == null)
              .toList();
      this.bytesBefore = new long[files.size() + 1];
      for (int i = 0; i < files.size(); i++) {
        bytesBefore[i + 1] = bytesBefore[i] + files.get(i).endBytes() + rangeBytes(files.get(i));
      }
    }

    /** What a rehearsal would fetch; nothing if the file is small, or would fill the window. */
    private long rangeBytes(Wanted file) {
      long bytes = Math.min(file.wantedBytes(), file.length() - RemoteFile.TAIL_BYTES);
      bytes = Math.min(bytes, RemoteFile.BUFFERED_BYTES);
      return bytes > 0 && file.endBytes() + bytes <= cache.windowBytes() ? bytes : 0;
    }

    /** Call it before reading a file. It requests those that follow. */
    public void reach(String location) {
      Integer place = places.get(location);
      if (place == null) {
        return;
      }
      next = place < reached ? place + 1 : Math.max(next, place + 1);
      reached = place;
      while (next < files.size()
          && next - place < Request.AT_ONCE
          && bytesBefore[next + 1] - bytesBefore[place + 1] <= cache.windowBytes()
          && startEnd(files.get(next))) {
        rehearse(next++);
      }
    }

    private void rehearse(int place) {
      Wanted file = files.get(place);
      if (file.rehearsal() != null && rangeBytes(file) > 0 && isRemote(file.location())) {
        Runnable rehearsal = file.rehearsal().get();
        // Nobody waits for it. If it fails, so will the read itself.
        Request.start(
            storage,
            file.location(),
            () -> {
              if (reached < place) {
                rehearsal.run();
              }
              return place;
            });
      }
    }
  }

  private final class CachedParts implements RemoteFile.Parts {
    private final FetchCache.Key file;
    private final long length;

    CachedParts(FetchCache.Key file, long length) {
      this.file = file;
      this.length = length;
    }

    private FetchCache.Key keyOf(InputFile.Range range) {
      return new FetchCache.Key(file.owner(), file.location(), range.start(), range.end());
    }

    @Override
    public void start(InputFile.Range range, Supplier<byte[]> fetch) {
      cache.start(storage, keyOf(range), range.end() - range.start(), () -> partOf(fetch));
    }

    @Override
    public byte[] get(InputFile.Range range, Supplier<byte[]> fetch) {
      return cache.get(keyOf(range), () -> partOf(fetch)).bytes();
    }

    private FetchCache.Part partOf(Supplier<byte[]> fetch) {
      return new FetchCache.Part(fetch.get(), length, null);
    }
  }
}
