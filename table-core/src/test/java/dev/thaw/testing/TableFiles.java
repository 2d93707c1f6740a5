package dev.thaw.testing;

import static org.assertj.core.api.Assertions.assertThat;

import dev.thaw.internal.TableAccess;
import dev.thaw.internal.base.path.Locations;
import dev.thaw.internal.snapshot.archive.Archive;
import dev.thaw.internal.snapshot.store.TableHandle;
import dev.thaw.table.Table;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.ManifestFiles;
import org.apache.iceberg.ReachableFileUtil;

/** The files that a table has, and those that Apache Iceberg's library says it needs. */
public final class TableFiles {
  private TableFiles() {}

  /** Everything that a retained snapshot reaches, and the packs of the archive. */
  public static Set<Path> needed(Table table) {
    org.apache.iceberg.Table judged = Judge.load(table);
    Set<String> files = new HashSet<>(ReachableFileUtil.statisticsFilesLocations(judged));
    for (org.apache.iceberg.Snapshot snapshot : judged.snapshots()) {
      files.add(snapshot.manifestListLocation());
      for (ManifestFile manifest : snapshot.allManifests(judged.io())) {
        if (files.add(manifest.path())) {
          try (var entries =
              manifest.content() == org.apache.iceberg.ManifestContent.DATA
                  ? ManifestFiles.read(manifest, judged.io(), judged.specs())
                  : ManifestFiles.readDeleteManifest(manifest, judged.io(), judged.specs())) {
            entries.forEach(file -> files.add(file.location()));
          } catch (IOException e) {
            throw new UncheckedIOException(e);
          }
        }
      }
    }
    TableHandle handle = TableAccess.handle(table);
    files.addAll(new Archive(handle.storage(), handle.refresh()).files());
    return files.stream().map(Locations::toPath).collect(Collectors.toCollection(TreeSet::new));
  }

  /** Everything in the table's folder, but for metadata files, the version hint and checksums. */
  public static Set<Path> present(Table table) {
    return Warehouse.files(Locations.toPath(table.location())).stream()
        .filter(
            file -> !file.toString().matches(".*(\\.metadata\\.json|version-hint\\.text|\\.crc)"))
        .collect(Collectors.toCollection(TreeSet::new));
  }

  /** Fails if a file is missing, or is left over. */
  public static void assertExact(Table table) {
    assertThat(present(table)).containsExactlyElementsOf(needed(table));
  }
}
