package dev.thaw;

import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAnyPackage;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import dev.thaw.table.Table;
import java.util.List;
import org.junit.jupiter.api.Test;

class ArchitectureTest {
  private static final JavaClasses MAIN =
      new ClassFileImporter()
          .importUrl(Table.class.getProtectionDomain().getCodeSource().getLocation());

  /** The groups of {@code dev.thaw.internal}. Each may use only those before it. */
  private static final List<String> GROUPS =
      List.of(
          "base",
          "storage",
          "data",
          "format",
          "snapshot",
          "read",
          "write",
          "operation",
          "metastore");

  private static String[] packagesOf(List<String> groups) {
    return groups.stream().map(group -> "dev.thaw.internal." + group + "..").toArray(String[]::new);
  }

  @Test
  void eachGroupUsesOnlyThoseBeforeIt() {
    for (int i = 0; i < GROUPS.size(); i++) {
      noClasses()
          .that()
          .resideInAnyPackage(packagesOf(GROUPS.subList(i, i + 1)))
          .should()
          .dependOnClassesThat(
              resideInAnyPackage(packagesOf(GROUPS.subList(i + 1, GROUPS.size())))
                  .or(
                      resideInAnyPackage(
                          "dev.thaw.internal", "dev.thaw.table", "dev.thaw.catalog")))
          .check(MAIN);
    }
  }

  @Test
  void eachInternalPackageIsInAGroup() {
    classes()
        .that()
        .resideInAPackage("dev.thaw.internal.*..")
        .should()
        .resideInAnyPackage(packagesOf(GROUPS))
        .check(MAIN);
  }

  @Test
  void packagesHaveNoCycles() {
    slices().matching("dev.thaw.(**)").should().beFreeOfCycles().check(MAIN);
  }

  @Test
  void nothingNeedsFlinkHadoopOrIceberg() {
    noClasses()
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage(
            "org.apache.flink..",
            "org.apache.hadoop..",
            "org.apache.iceberg..",
            "org.apache.parquet.hadoop..")
        .check(MAIN);
  }
}
