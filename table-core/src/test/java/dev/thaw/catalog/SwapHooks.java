package dev.thaw.catalog;

import dev.thaw.testing.WatchedStorage;
import java.io.OutputStream;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;

/** Local storage that runs a test's code around the next write of a metadata file. */
final class SwapHooks extends WatchedStorage {
  private static final long serialVersionUID = 1L;

  final transient AtomicReference<Runnable> before = new AtomicReference<>();
  final transient AtomicReference<Runnable> after = new AtomicReference<>();

  @Override
  public OutputStream create(String location) {
    if (location.endsWith(".metadata.json")) {
      fire(before);
    }
    return super.create(location);
  }

  @Override
  public boolean createIfAbsent(String location, byte[] content) {
    fire(before);
    boolean created = super.createIfAbsent(location, content);
    fire(after);
    return created;
  }

  private static void fire(AtomicReference<Runnable> hook) {
    Optional.ofNullable(hook.getAndSet(null)).ifPresent(Runnable::run);
  }
}
