package dev.thaw.simulation;

import dev.thaw.error.CatalogException;
import dev.thaw.error.CommitUnknownException;
import dev.thaw.error.MissingFileException;
import dev.thaw.internal.base.path.UniqueIds;
import dev.thaw.internal.snapshot.metadata.MetadataReader;
import dev.thaw.internal.snapshot.metadata.MetadataWriter;
import dev.thaw.internal.snapshot.metadata.TableMetadata;
import dev.thaw.internal.snapshot.store.MetadataStore;
import dev.thaw.internal.storage.UnusedFiles;
import dev.thaw.io.Storage;
import dev.thaw.simulation.Node.Kind;
import java.util.List;
import java.util.Map;
import org.apache.parquet.Version;

/** A catalog that holds the name of the current metadata file, as the JDBC catalog does. */
record PointerStore(World world, Node node, Storage storage) implements MetadataStore {
  @Override
  public Version load(Version known) {
    for (String file = currentFile(); ; ) {
      if (known != null && known.file().equals(file)) {
        return known;
      }
      try {
        return Version.ofUniqueFile(
            MetadataReader.read(file, storage.readAll(file)), file, Map.of());
      } catch (MissingFileException e) {
        String missing = file;
        file = currentFile();
        if (missing.equals(file)) {
          throw e;
        }
      }
    }
  }

  @Override
  public Version swap(Version base, TableMetadata next) {
    String file = World.LOCATION + "/metadata/0-" + UniqueIds.next() + ".metadata.json";
    storage.write(file, MetadataWriter.write(next));
    Model.Intent intent = node.intent();
    boolean swapped =
        node.call(
            Kind.SWAP,
            "swap",
            file,
            () -> {
              boolean current = world.model().currentFile().equals(base.file());
              if (current) {
                world.model().committed(file, intent);
              }
              return current;
            },
            () -> new CommitUnknownException("The catalog did not answer.", null));
    if (!swapped) {
      UnusedFiles.delete(storage, List.of(file));
    }
    return swapped ? Version.ofUniqueFile(next, file, Map.of()) : null;
  }

  private String currentFile() {
    return node.call(
        Kind.READ,
        "load",
        "",
        () -> world.model().currentFile(),
        () -> new CatalogException("The catalog did not answer."));
  }
}
