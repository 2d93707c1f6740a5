package dev.thaw.testing;

import dev.thaw.io.FileStatus;
import dev.thaw.io.InputFile;
import dev.thaw.io.Storage;
import java.io.OutputStream;
import java.util.List;
import java.util.Queue;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.jspecify.annotations.Nullable;

/** Local storage that notes what is opened. Tests override its calls to inject faults. */
public class WatchedStorage implements Storage {
  private static final long serialVersionUID = 1L;

  private final Storage local = Storage.local();
  private final Queue<String> opened = new ConcurrentLinkedQueue<>();

  /** The data and delete files that were opened since the last call. */
  public Set<String> takeOpenedRowFiles() {
    Set<String> files = new TreeSet<>(opened);
    opened.clear();
    files.removeIf(location -> location.contains("/metadata/"));
    return files;
  }

  @Override
  public InputFile open(String location) {
    opened.add(location);
    return local.open(location);
  }

  @Override
  public OutputStream create(String location) {
    return local.create(location);
  }

  @Override
  public void delete(String location) {
    local.delete(location);
  }

  @Override
  public @Nullable FileStatus status(String location) {
    return local.status(location);
  }

  @Override
  public List<FileStatus> list(String folder) {
    return local.list(folder);
  }

  @Override
  public void createFolder(String folder) {
    local.createFolder(folder);
  }

  @Override
  public void deleteFolder(String folder) {
    local.deleteFolder(folder);
  }

  @Override
  public boolean createIfAbsent(String location, byte[] content) {
    return local.createIfAbsent(location, content);
  }

  @Override
  public void replace(String location, byte[] content) {
    local.replace(location, content);
  }
}
