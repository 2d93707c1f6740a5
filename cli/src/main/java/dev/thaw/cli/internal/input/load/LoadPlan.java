package dev.thaw.cli.internal.input.load;

import dev.thaw.cli.internal.input.ListedFile;
import dev.thaw.cli.internal.input.format.NamedParquetRecords;
import dev.thaw.cli.internal.output.ProgressBar;
import dev.thaw.cli.internal.output.Text;
import dev.thaw.error.InvalidInputException;
import dev.thaw.internal.TableAccess;
import dev.thaw.internal.snapshot.metadata.TableMetadata;
import dev.thaw.internal.write.merge.MergeRules;
import dev.thaw.schema.Field;
import dev.thaw.schema.Schema;
import dev.thaw.schema.Type;
import dev.thaw.table.Snapshot;
import dev.thaw.table.Table;
import dev.thaw.table.TableWriter;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** Files that have been read once, and matched to the columns of a table. */
public final class LoadPlan {
  private static final int MAX_NOTES = 20;

  private final Schema schema;
  private final boolean mergesColumns;
  private final List<FileSurvey> surveys;
  private final List<FileRows> files = new ArrayList<>();

  private LoadPlan(List<FileSurvey> surveys, Schema schema, boolean isNew, boolean mergesColumns) {
    this.surveys = surveys;
    this.schema = schema;
    this.mergesColumns = mergesColumns;
    // A change may leave out a required column that the merged row has.
    List<Field> columns =
        schema.columns().stream()
            .map(
                column ->
                    mergesColumns && !schema.keyIds().contains(column.id())
                        ? column.withRequired(false)
                        : column)
            .toList();
    surveys.forEach(survey -> files.add(new FileRows(survey, columns, !isNew, mergesColumns)));
    files.removeIf(file -> file.survey().rows() == 0);
    for (FileRows file : files) {
      if (mergesColumns && !file.columns(true).equals(files.get(0).columns(true))) {
        throw new InvalidInputException(
            "%s and %s have different columns, which the merge engine must tell apart. Load them one by one."
                .formatted(files.get(0).survey().file(), file.survey().file()));
      }
    }
  }

  /** {@code types} has the types that the user chose. The others are inferred. */
  public static LoadPlan forNewTable(
      List<ListedFile> files,
      LoadOptions options,
      Map<String, Type> types,
      List<String> key,
      ProgressBar bar)
      throws IOException {
    List<FileSurvey> surveys = survey(files, options, List.of(), bar);
    return new LoadPlan(surveys, new NewColumns(surveys).schema(types, key), true, false);
  }

  public static LoadPlan forTable(
      List<ListedFile> files, LoadOptions options, Table table, ProgressBar bar)
      throws IOException {
    TableMetadata metadata = TableAccess.handle(table).refresh();
    Schema schema = metadata.schema();
    MergeRules rules = MergeRules.of(schema, metadata.properties());
    return new LoadPlan(
        survey(files, options, schema.struct().names(), bar),
        schema,
        false,
        rules != null && rules.mergesColumns());
  }

  private static List<FileSurvey> survey(
      List<ListedFile> files, LoadOptions options, List<String> tableColumns, ProgressBar bar)
      throws IOException {
    LoadProgress progress = new LoadProgress(bar, "Checking", files);
    List<FileSurvey> surveys = new ArrayList<>();
    for (ListedFile file : files) {
      progress.start(file);
      surveys.add(new FileSurvey(file, options, tableColumns, progress));
    }
    for (String name : options.skipped()) {
      if (surveys.stream().noneMatch(survey -> survey.has(name))) {
        throw new InvalidInputException(
            "--skip-columns names '" + name + "', which no file has. Spell it as the files do.");
      }
    }
    return surveys;
  }

  public Schema schema() {
    return schema;
  }

  /** The properties that a new table needs for these columns. */
  public Map<String, String> properties() {
    boolean hasNanos = !NamedParquetRecords.inMicros(schema.struct()).equals(schema.struct());
    return hasNanos ? Map.of("format-version", "3") : Map.of();
  }

  public long rowCount() {
    return files.stream().mapToLong(file -> file.survey().rows()).sum();
  }

  /** What the user should know about how the files are read. */
  public List<String> notes() {
    List<String> notes = new ArrayList<>();
    surveys.forEach(survey -> notes.addAll(survey.notes()));
    for (FileRows file : files) {
      if (!mergesColumns && !file.columns(false).isEmpty()) {
        notes.add(
            "%s lacks %s, so its rows have null or the default there."
                .formatted(file.survey().file(), file.columns(false)));
      }
    }
    int more = notes.size() - MAX_NOTES;
    return more <= 0
        ? notes
        : Stream.concat(
                notes.stream().limit(MAX_NOTES),
                Stream.of("And " + Text.count(more, "such note") + "."))
            .toList();
  }

  /** Writes all rows, and commits them as one snapshot. It is empty if there are none. */
  public Optional<Snapshot> load(Table table, ProgressBar bar) throws IOException {
    if (files.isEmpty()) {
      return Optional.empty();
    }
    List<String> given =
        files.stream().flatMap(file -> file.columns(true).stream()).distinct().toList();
    try (TableWriter writer = table.newPartialWriter(given)) {
      // Rows are given by position, and the writer has the schema of now.
      if (!TableAccess.handle(table).metadata().schema().equals(schema)) {
        throw new InvalidInputException(
            "Its columns changed while the files were read. Load them again.");
      }
      LoadProgress progress =
          new LoadProgress(
              bar, "Loading", files.stream().map(file -> file.survey().file()).toList());
      for (FileRows file : files) {
        file.forEach(writer::insert, progress);
      }
      bar.show("Committing", 1, rowCount());
      return writer.commit();
    }
  }
}
