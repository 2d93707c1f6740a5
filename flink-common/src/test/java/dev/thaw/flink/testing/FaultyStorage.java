package dev.thaw.flink.testing;

import dev.thaw.io.FileStatus;
import dev.thaw.io.InputFile;
import dev.thaw.io.Storage;
import java.io.FilterOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BooleanSupplier;

/** Local storage that fails where a test tells it to. */
public final class FaultyStorage implements Storage {
  private static final long serialVersionUID = 1L;
  private static final Storage LOCAL = Storage.local();

  /** Where a fault can strike. */
  public enum Point {
    WRITE_DATA,
    /** A write of any file's bytes, which fails as on a full disk. */
    DISK_FULL,
    READ_DATA,
    BEFORE_COMMIT,
    AFTER_COMMIT
  }

  private final Shared<Map<Point, BooleanSupplier>> triggers = Shared.of(new ConcurrentHashMap<>());
  private final Shared<List<Point>> struck = Shared.of(new CopyOnWriteArrayList<>());

  /** Fails the calls at a point for which the trigger says so. */
  public FaultyStorage failWhen(Point point, BooleanSupplier trigger) {
    triggers.get().put(point, trigger);
    return this;
  }

  /** Fails these calls at a point, counted from 1. */
  public FaultyStorage failCalls(Point point, Integer... calls) {
    AtomicInteger count = new AtomicInteger();
    return failWhen(point, () -> List.of(calls).contains(count.incrementAndGet()));
  }

  /** The faults so far. */
  public List<Point> struck() {
    return struck.get();
  }

  // An error, so that the task dies: a commit recovers from any exception by itself.
  private void pass(Point point) {
    if (strikes(point)) {
      throw new AssertionError("Injected fault at " + point);
    }
  }

  private boolean strikes(Point point) {
    return triggers.get().getOrDefault(point, () -> false).getAsBoolean()
        && struck.get().add(point);
  }

  @Override
  public InputFile open(String location) {
    if (location.endsWith(".parquet")) {
      pass(Point.READ_DATA);
    }
    return LOCAL.open(location);
  }

  @Override
  public OutputStream create(String location) {
    if (location.endsWith(".parquet")) {
      pass(Point.WRITE_DATA);
    }
    return new FilterOutputStream(LOCAL.create(location)) {
      @Override
      public void write(byte[] bytes, int offset, int length) throws IOException {
        if (strikes(Point.DISK_FULL)) {
          out.write(bytes, offset, length / 2);
          throw new IOException("No space left on device");
        }
        out.write(bytes, offset, length);
      }
    };
  }

  @Override
  public boolean createIfAbsent(String location, byte[] content) {
    pass(Point.BEFORE_COMMIT);
    boolean created = LOCAL.createIfAbsent(location, content);
    pass(Point.AFTER_COMMIT);
    return created;
  }

  @Override
  public void delete(String location) {
    LOCAL.delete(location);
  }

  @Override
  public FileStatus status(String location) {
    return LOCAL.status(location);
  }

  @Override
  public List<FileStatus> list(String folder) {
    return LOCAL.list(folder);
  }

  @Override
  public void createFolder(String folder) {
    LOCAL.createFolder(folder);
  }

  @Override
  public void deleteFolder(String folder) {
    LOCAL.deleteFolder(folder);
  }

  @Override
  public void replace(String location, byte[] content) {
    LOCAL.replace(location, content);
  }
}
