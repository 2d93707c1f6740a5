package dev.thaw.cli;

import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideOutsideOfPackages;
import static com.tngtech.archunit.library.Architectures.layeredArchitecture;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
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

  @Test
  void packagesHaveNoCycles() {
    slices().matching("dev.thaw.(**)").should().beFreeOfCycles().check(MAIN);
  }
}
