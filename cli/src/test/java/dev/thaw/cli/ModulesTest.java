package dev.thaw.cli;

import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideOutsideOfPackages;
import static com.tngtech.archunit.library.Architectures.layeredArchitecture;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** The command's class path holds every module of the product. */
class ModulesTest {
  private static final JavaClasses MAIN =
      new ClassFileImporter()
          .withImportOption(new ImportOption.DoNotIncludeTests())
          .withImportOption(location -> !location.contains("-tests.jar"))
          .importPackages("dev.thaw");

  @Test
  void modulesDependOnlyOnThoseBelowThem() {
    layeredArchitecture()
        .consideringOnlyDependenciesInLayers()
        .ensureAllClassesAreContainedInArchitecture()
        .layer("core")
        .definedBy(
            JavaClass.Predicates.resideInAPackage("dev.thaw..")
                .and(resideOutsideOfPackages("dev.thaw.flink..", "dev.thaw.cli..")))
        .layer("common")
        .definedBy("dev.thaw.flink.common..")
        .layer("sink")
        .definedBy("dev.thaw.flink.sink..")
        .layer("source")
        .definedBy("dev.thaw.flink.source..")
        .layer("sql")
        .definedBy("dev.thaw.flink.sql..")
        .layer("cli")
        .definedBy("dev.thaw.cli..")
        .whereLayer("core")
        .mayNotAccessAnyLayer()
        .whereLayer("common")
        .mayOnlyAccessLayers("core")
        .whereLayer("sink")
        .mayOnlyAccessLayers("core", "common")
        .whereLayer("source")
        .mayOnlyAccessLayers("core", "common")
        .whereLayer("cli")
        .mayNotBeAccessedByAnyLayer()
        .check(MAIN);
  }

  /**
   * Core's internal classes that other modules may use, by job. Each line starts with the entries,
   * and goes on with the values that they take and return. Prefer a method on an entry to a new
   * name here.
   */
  private static final String WAYS_INTO_CORE =
      """
      A table: TableAccess TableHandle; TableMetadata TableProperties History StoredSnapshot Recall
      Options: Option OptionReader; TableProperty CatalogOptions S3Option Secrets ParsedTime
      Catalogs: CatalogType ConditionalDrop; MetadataStore
      Storage: RemoteFile StorageThreads; Locations Retries
      Rows: Batch; Vector IntVector LongVector BytesVector ListVector StructVector Cursor Workspace
      Files to load: ForeignParquetFile
      Values: JavaValues JavaScalars DefaultValues; Bytes Decimals TimeUnits
      Scans: Query Differ; Condition ChangeBatch MetadataColumns
      Metadata tables: MetadataTable TableDescription PartitionList; InspectedVersion Listing
      Writes: ChangeWriter WriterAssigner TableView; WritePlan WrittenFiles WrittenFilesCodec ContentFile
      Merge engines: MergeRules MergeProperties
      Sinks: SinkCommit CommitContext SinkOrphans ProgressRecords; Flush SinkState SinkTag CommitTarget FileFormat
      Row counts: StatementRowCounts; RowCommit
      Streams: StepScheduler StepPlanner LaneReader; Lane LaneLayout LaneJson ReadStart ConsumerJob
      Lookup joins: TableLookup
      Ranges of changes: ChangeFollower ChangeRange ChangeStepReader; ChangeStep
      Statements: Statement RowEditor; StatementKind RowActions OverwriteScope TableRead
      Schema changes: TableDraft; ColumnPath
      Compaction: Compactor AutoCompactor; CompactionResult TaskRunner SinkJob BackgroundTask
      JSON: Json
      """;

  private static final Pattern CORE_IMPORT =
      Pattern.compile("import (?:static )?dev\\.thaw\\.internal\\.(?:[a-z]+\\.)*([A-Z]\\w*)");

  private static List<Path> mainSources() throws IOException {
    Path root = Path.of(System.getProperty("thaw.root"));
    try (Stream<Path> files = Files.walk(root)) {
      return files
          .map(root::relativize)
          .filter(file -> file.toString().matches("(plugins/)?[^/.]+/src/main/java/.*\\.java"))
          .map(root::resolve)
          .toList();
    }
  }

  @Test
  void modulesEnterCoreOnlyByTheListedClasses() throws IOException {
    Set<String> used = new TreeSet<>();
    for (Path file : mainSources()) {
      if (!file.toString().contains("/table-core/src/")) {
        CORE_IMPORT.matcher(Files.readString(file)).results().forEach(at -> used.add(at.group(1)));
      }
    }

    assertThat(used)
        .containsExactlyInAnyOrder(
            WAYS_INTO_CORE.replaceAll("(?m)^.*: ", "").strip().split("[;\\s]+"));
  }

  @Test
  void everyPackageSaysWhatItDoes() throws IOException {
    assertThat(mainSources().stream().map(Path::getParent).distinct())
        .isNotEmpty()
        .allSatisfy(
            folder -> assertThat(folder.resolve("package-info.java")).content().startsWith("/**"));
  }

  @Test
  void packagesHaveNoCycles() {
    slices().matching("dev.thaw.(**)").should().beFreeOfCycles().check(MAIN);
  }
}
