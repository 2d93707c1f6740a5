package dev.thaw.internal.write.files;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.thaw.internal.base.path.FileNames;
import dev.thaw.internal.base.path.Locations;
import dev.thaw.internal.base.path.OwnedIds;
import dev.thaw.internal.data.value.JavaScalars;
import dev.thaw.internal.snapshot.manifest.ContentFile;
import dev.thaw.internal.snapshot.manifest.Partition;
import dev.thaw.internal.storage.UnusedFiles;
import dev.thaw.internal.storage.Uploads;
import dev.thaw.io.Storage;
import dev.thaw.partition.PartitionField;
import dev.thaw.partition.PartitionSpec;
import dev.thaw.partition.Transform;
import dev.thaw.schema.Schema;
import dev.thaw.schema.Type;
import java.net.URLEncoder;
import java.time.LocalDate;
import java.time.YearMonth;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.UUID;
import java.util.function.Supplier;
import java.util.regex.Pattern;

/** Names the files of one flush and tracks them, so that they can be deleted if the flush fails. */
public final class NewFiles {
  /** A property that a sink sets for itself: letters and digits that go into each name. */
  public static final String TAG = "write.thaw.file-tag";

  private static final Pattern VALID_TAG = Pattern.compile("[a-z0-9]{1,32}");
  // File systems limit a name to 255 bytes. No reader depends on the folder names.
  private static final int MAX_FOLDER_PART = 100;

  private final Uploads uploads;
  private final String dataFolder;
  private final UUID writer;
  private final String tag;
  private final List<String> locations = new ArrayList<>();
  private int count;

  public NewFiles(Storage storage, WritePlan plan) {
    this.uploads = storage instanceof Uploads shared ? shared : new Uploads(storage);
    this.dataFolder = plan.dataFolder();
    this.writer = OwnedIds.next(plan.tableUuid());
    String given = plan.properties().values().getOrDefault(TAG, "");
    this.tag = VALID_TAG.matcher(given).matches() ? "-" + given : "";
  }

  /** The start of each name. */
  public String writer() {
    return writer.toString();
  }

  Storage storage() {
    return uploads;
  }

  /** Runs work that finishes files, and uploads them side by side. See {@link Uploads#together}. */
  public <T> T together(Supplier<T> work) {
    return uploads.together(work);
  }

  /** A new location in a folder from {@link #folderOf}. Names sort in order of creation. */
  String next(String folder, String suffix) {
    String location =
        Locations.child(dataFolder, folder + FileNames.of(writer, count++, tag + suffix));
    locations.add(location);
    return location;
  }

  /** Stops tracking the files so far. The caller must commit or delete them. */
  public List<String> handOver() {
    List<String> all = List.copyOf(locations);
    locations.clear();
    return all;
  }

  public void delete(List<String> unused) {
    UnusedFiles.delete(uploads.settled(), unused);
    locations.removeAll(Set.copyOf(unused));
  }

  public void deleteAllExcept(List<ContentFile> kept) {
    List<String> keptLocations = kept.stream().map(ContentFile::location).toList();
    delete(locations.stream().filter(location -> !keptLocations.contains(location)).toList());
  }

  public void deleteAll() {
    UnusedFiles.delete(uploads.settled(), locations);
    locations.clear();
  }

  /**
   * Iceberg's folders for a partition, such as {@code ts_day=2024-01-15/}. Values are escaped, so
   * that none can form a path outside the table.
   */
  public static String folderOf(Schema schema, PartitionSpec spec, Partition partition) {
    StringBuilder folder = new StringBuilder();
    for (int i = 0; i < partition.values().size(); i++) {
      PartitionField field = spec.fields().get(i);
      Object value = partition.values().get(i);
      String text =
          value == null
              ? "null"
              : describe(
                  field.transform(),
                  schema.findField(field.sourceId()).orElseThrow().type(),
                  value);
      folder.append(escape(field.name())).append('=').append(escape(text)).append('/');
    }
    return folder.toString();
  }

  /** A partition value as in a folder name, such as {@code 2026-03} for a month. */
  public static String describe(Transform transform, Type source, Object value) {
    Type type = transform.resultType(source);
    return switch (transform.kind()) {
      case YEAR -> Long.toString(1970 + (Long) value);
      case MONTH -> YearMonth.of(1970, 1).plusMonths((Long) value).toString();
      case HOUR ->
          LocalDate.ofEpochDay(Math.floorDiv((Long) value, 24))
              + String.format(Locale.ROOT, "-%02d", Math.floorMod((Long) value, 24));
      default ->
          switch (type.kind()) {
            case FIXED, BINARY, TIME -> value.toString();
            default -> JavaScalars.toJava(type, value).toString();
          };
    };
  }

  private static String escape(String text) {
    String escaped = URLEncoder.encode(text, UTF_8).replace("*", "%2A");
    // Truncation may split an escape sequence.
    return escaped.length() <= MAX_FOLDER_PART
        ? escaped
        : escaped.substring(0, MAX_FOLDER_PART).replaceFirst("%.?$", "");
  }
}
