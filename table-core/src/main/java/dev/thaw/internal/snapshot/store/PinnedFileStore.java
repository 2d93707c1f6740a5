package dev.thaw.internal.snapshot.store;

import com.fasterxml.jackson.core.Version;
import dev.thaw.error.InvalidInputException;
import dev.thaw.internal.snapshot.metadata.MetadataReader;
import dev.thaw.internal.snapshot.metadata.TableMetadata;
import dev.thaw.io.FileStatus;
import dev.thaw.io.Storage;
import org.jspecify.annotations.Nullable;

/** A read-only table, fixed at one metadata file. */
public record PinnedFileStore(Storage storage, String file) implements MetadataStore {

  @Override
  public @Nullable Version load(@Nullable Version known) {
    if (known != null) {
      return known;
    }
    FileStatus status = storage.status(file);
    return status == null
        ? null
        : new Version(MetadataReader.read(file, storage.readAll(file)), file, status);
  }

  @Override
  public Version swap(@Nullable Version base, TableMetadata next) {
    throw readOnly();
  }

  static InvalidInputException readOnly() {
    return new InvalidInputException(
        "A table that was opened by a metadata file is read-only. Open it through its catalog to"
            + " change it.");
  }
}
