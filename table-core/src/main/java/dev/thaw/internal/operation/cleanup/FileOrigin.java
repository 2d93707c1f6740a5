package dev.thaw.internal.operation.cleanup;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.thaw.error.CorruptFileException;
import dev.thaw.error.MissingFileException;
import dev.thaw.error.UnsupportedFeatureException;
import dev.thaw.internal.base.path.FileNames;
import dev.thaw.internal.base.path.Locations;
import dev.thaw.internal.format.parquet.read.ParquetReader;
import dev.thaw.io.InputFile;
import dev.thaw.io.Storage;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Classifies a file whose name does not say which table it belongs to. */
enum FileOrigin {
  /** A whole data file, delete file or manifest of another engine, or of Thaw 0.1.0. */
  ANY_TABLE,
  /** A file of Thaw's that someone has copied to a name that Thaw never gives. */
  COPY,
  /** Named like such a file, but unfinished, so no table has committed it. */
  UNFINISHED,
  UNKNOWN;

  private static final Pattern TABLE_FILE =
      Pattern.compile("(?s).*\\.(parquet|avro|orc|puffin|tmp)");
  private static final Pattern THAWS_MANIFEST_OR_LIST =
      Pattern.compile("(snap-\\d+-)?[\\p{XDigit}-]{36}(-m\\d+)?\\.avro");
  private static final int MAGIC_BYTES = 4;
  private static final int AVRO_SYNC_BYTES = 16;

  static FileOrigin of(Storage storage, String location) {
    FileOrigin broken = TABLE_FILE.matcher(location).matches() ? UNFINISHED : UNKNOWN;
    try (InputFile file = storage.open(location)) {
      if (file.length() < AVRO_SYNC_BYTES) {
        return broken;
      }
      String start = new String(file.read(0, MAGIC_BYTES), ISO_8859_1);
      String end =
          new String(file.read(file.length() - AVRO_SYNC_BYTES, AVRO_SYNC_BYTES), ISO_8859_1);
      String name = Locations.name(location);
      boolean namedByThaw =
          FileNames.isOurs(name) || THAWS_MANIFEST_OR_LIST.matcher(name).matches();
      if (start.equals("PAR1") || start.equals("PARE")) {
        return !end.endsWith(start)
            ? broken
            : !namedByThaw && isThawsParquet(file) ? COPY : ANY_TABLE;
      } else if (Stream.of("Obj\1", "ORC", "PFA1", "AGS1").anyMatch(start::startsWith)) {
        // Thaw signs the sync marker of its manifests. AGS1 is Iceberg's encrypted stream.
        return !namedByThaw && end.startsWith("Thaw-") ? COPY : ANY_TABLE;
      }
      return broken;
    } catch (MissingFileException e) {
      return UNKNOWN;
    }
  }

  private static boolean isThawsParquet(InputFile file) {
    try {
      return ParquetReader.isWrittenByThaw(file);
    } catch (CorruptFileException | UnsupportedFeatureException e) {
      return false;
    }
  }
}
