package dev.thaw.internal.snapshot.store;

import dev.thaw.internal.snapshot.metadata.StoredRef;
import dev.thaw.internal.snapshot.metadata.TableMetadata;
import dev.thaw.io.FileStatus;
import java.time.Instant;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Loads and swaps one table's current metadata. Each kind of catalog implements this. */
public interface MetadataStore {
  /**
   * Metadata and the file it is in.
   *
   * @param stamp tells this file from another that later takes its name
   * @param hiddenRefs refs that the store keeps for itself, and has taken out of the metadata
   */
  record Version(
      TableMetadata metadata, String file, FileStatus stamp, Map<String, StoredRef> hiddenRefs) {
    public Version(TableMetadata metadata, String file, FileStatus stamp) {
      this(metadata, file, stamp, Map.of());
    }

    /** For a file whose name is never used again. */
    public static Version ofUniqueFile(
        TableMetadata metadata, String file, Map<String, StoredRef> hiddenRefs) {
      return new Version(metadata, file, new FileStatus(file, false, 0, Instant.EPOCH), hiddenRefs);
    }
  }

  /**
   * Returns the current version, which is {@code known} itself if nothing has changed, or null if
   * there is no table.
   */
  @Nullable Version load(@Nullable Version known);

  /**
   * Makes {@code next} current if {@code base} still is, or creates the table if {@code base} is
   * null. Returns the new version, or null after a proven rejection.
   *
   * @throws dev.thaw.error.CommitUnknownException if the swap may or may not have happened
   */
  @Nullable Version swap(@Nullable Version base, TableMetadata next);

  /** False where a server writes the metadata files, and so is the one to remove them. */
  default boolean writesMetadataFiles() {
    return true;
  }
}
