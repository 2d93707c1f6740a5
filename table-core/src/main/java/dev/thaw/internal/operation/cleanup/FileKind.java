package dev.thaw.internal.operation.cleanup;

import dev.thaw.internal.snapshot.manifest.ContentFile;

/** The kinds of file that an expiry counts. */
public enum FileKind {
  DATA,
  POSITION_DELETES,
  EQUALITY_DELETES,
  MANIFEST,
  MANIFEST_LIST,
  STATISTICS;

  static FileKind of(ContentFile file) {
    return switch (file.content()) {
      case DATA -> DATA;
      case POSITION_DELETES -> POSITION_DELETES;
      case EQUALITY_DELETES -> EQUALITY_DELETES;
    };
  }
}
