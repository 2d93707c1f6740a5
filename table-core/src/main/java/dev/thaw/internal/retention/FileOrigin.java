package dev.thaw.internal.retention;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.thaw.error.CorruptFileException;
import dev.thaw.error.MissingFileException;
import dev.thaw.error.UnsupportedFeatureException;
import dev.thaw.internal.format.NameMapping;
import dev.thaw.internal.parquet.read.Footer;
import dev.thaw.internal.path.FileNames;
import dev.thaw.internal.path.Locations;
import dev.thaw.io.InputFile;
import dev.thaw.io.Storage;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Who wrote a file, as far as its content tells. */
enum FileOrigin {
  /** A whole data file, delete file or manifest that Thaw wrote. */
  THAW,
  /** The same from another writer. */
  OTHER_ENGINE,
  /** Named like such a file, but unfinished, so no table has committed it. */
  UNFINISHED,
  UNKNOWN;

  private static final Pattern TABLE_FILE =
      Pattern.compile("(?s).*\\.(parquet|avro|orc|puffin|tmp)");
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
      boolean thaws = FileNames.isOurs(Locations.name(location));
      if (start.equals("PAR1") || start.equals("PARE")) {
        return !end.endsWith(start) ? broken : thaws || isThawsParquet(file) ? THAW : OTHER_ENGINE;
      } else if (Stream.of("Obj\1", "ORC", "PFA1", "AGS1").anyMatch(start::startsWith)) {
        // Thaw signs the sync marker of its manifests. AGS1 is Iceberg's encrypted stream.
        return thaws || end.startsWith("Thaw-") ? THAW : OTHER_ENGINE;
      }
      return broken;
    } catch (MissingFileException e) {
      return UNKNOWN;
    }
  }

  private static boolean isThawsParquet(InputFile file) {
    try {
      return Footer.read(file, NameMapping.NONE).isWrittenByThaw();
    } catch (CorruptFileException | UnsupportedFeatureException e) {
      return false;
    }
  }
}
