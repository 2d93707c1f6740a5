package dev.thaw.s3.internal;

import dev.thaw.internal.base.option.CatalogOptions;
import dev.thaw.internal.base.option.S3Option;
import dev.thaw.internal.base.path.Locations;
import dev.thaw.internal.base.task.StorageThreads;
import dev.thaw.io.FileStatus;
import dev.thaw.io.InputFile;
import dev.thaw.io.Storage;
import java.io.OutputStream;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * {@code s3://}, {@code s3a://} and {@code s3n://} through Amazon's SDK, which is loaded on first
 * use. Other locations go to {@code rest}.
 */
record S3Storage(CatalogOptions options, Storage rest) implements Storage {
  private static final Pattern SCHEME = Pattern.compile("s3[an]?://");

  private static boolean isS3(String location) {
    return SCHEME.matcher(location).lookingAt();
  }

  private S3Object at(String location) {
    return S3Object.at(location, S3Clients.of(options));
  }

  @Override
  public InputFile open(String location) {
    return isS3(location) ? at(location).open() : rest.open(location);
  }

  @Override
  public InputFile open(String location, long likelyLength) {
    return isS3(location) ? open(location) : rest.open(location, likelyLength);
  }

  @Override
  public @Nullable ExecutorService executorFor(String location) {
    return isS3(location) ? StorageThreads.SHARED : rest.executorFor(location);
  }

  @Override
  public @Nullable ExecutorService writeExecutorFor(String location) {
    return isS3(location) ? StorageThreads.SHARED : rest.writeExecutorFor(location);
  }

  @Override
  public OutputStream create(String location) {
    return isS3(location)
        ? new Upload(at(location), options.get(S3Option.PART_SIZE))
        : rest.create(location);
  }

  @Override
  public void write(String location, byte[] content) {
    if (isS3(location)) {
      Storage.super.write(location, content);
    } else {
      rest.write(location, content);
    }
  }

  @Override
  public void delete(String location) {
    if (isS3(location)) {
      at(location).delete();
    } else {
      rest.delete(location);
    }
  }

  @Override
  public @Nullable FileStatus status(String location) {
    if (!isS3(location)) {
      return rest.status(location);
    }
    S3Object object = at(location);
    FileStatus file = object.key().isEmpty() ? null : object.status();
    // Finding a folder costs a listing, so polls for the next metadata file skip that.
    return file != null || Locations.isMetadataFile(location) || object.children(1).isEmpty()
        ? file
        : new FileStatus(Locations.name(location), true, 0, Instant.EPOCH);
  }

  @Override
  public List<FileStatus> list(String folder) {
    // Some tools mark a folder with an object of its name and a slash.
    return isS3(folder)
        ? at(folder).children(Integer.MAX_VALUE).stream()
            .filter(entry -> !entry.name().isEmpty())
            .toList()
        : rest.list(folder);
  }

  @Override
  public List<String> listNames(String folder) {
    return isS3(folder) ? Storage.super.listNames(folder) : rest.listNames(folder);
  }

  /** In S3 a folder exists once something is in it. */
  @Override
  public void createFolder(String folder) {
    if (!isS3(folder)) {
      rest.createFolder(folder);
    }
  }

  @Override
  public void deleteFolder(String folder) {
    if (!isS3(folder)) {
      rest.deleteFolder(folder);
      return;
    }
    for (FileStatus entry : list(folder)) {
      if (entry.isFolder()) {
        deleteFolder(Locations.child(folder, entry.name()));
      } else {
        delete(Locations.child(folder, entry.name()));
      }
    }
  }

  /** Refused on S3, since some compatible stores silently ignore the condition of a write. */
  @Override
  public boolean createIfAbsent(String location, byte[] content) {
    Locations.checkAtomicCreate(location);
    return rest.createIfAbsent(location, content);
  }

  @Override
  public void replace(String location, byte[] content) {
    if (isS3(location)) {
      at(location).put(content, content.length);
    } else {
      rest.replace(location, content);
    }
  }
}
