package dev.thaw.cli.internal.input.load;

import dev.thaw.cli.internal.input.InputFolder;
import dev.thaw.cli.internal.input.ListedFile;
import dev.thaw.cli.internal.input.order.FileName;
import dev.thaw.error.InvalidInputException;
import dev.thaw.internal.base.path.Locations;
import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The files that a command line names. Closing deletes the copies that were made of pipes. */
public final class LoadFiles implements AutoCloseable {
  private final List<ListedFile> files = new ArrayList<>();
  private final List<Path> copies = new ArrayList<>();
  private final boolean orderMatters;

  /** {@code orderMatters} if a later row replaces an earlier one of its key. */
  public LoadFiles(boolean orderMatters) {
    this.orderMatters = orderMatters;
  }

  /** Lists the files that are not empty, in the order in which to read them. {@code -} is input. */
  public List<ListedFile> list(List<String> arguments, InputStream input) throws IOException {
    for (String argument : inOrder(arguments)) {
      Path path = Path.of(argument);
      if (argument.equals("-")) {
        copy(input, "standard input");
      } else if (!Files.exists(path)) {
        throw new InvalidInputException(argument + " does not exist. Name a local file or folder.");
      } else if (Files.isRegularFile(path) || Files.isDirectory(path)) {
        List<ListedFile> found = listed(path);
        if (Files.isDirectory(path)) {
          checkOutsideTables(argument, found);
        }
        add(argument, found);
      } else {
        try (InputStream pipe = new FileInputStream(argument)) {
          copy(pipe, argument);
        }
      }
    }
    Set<String> seen = new HashSet<>();
    for (ListedFile file : files) {
      if (!seen.add(Path.of(file.path().getPath()).toRealPath().toString())) {
        throw new InvalidInputException(
            file + " is named twice, so its rows would be loaded twice. Name it once.");
      }
    }
    return List.copyOf(files);
  }

  /** A shell expands day-*.csv with day-10 before day-2. Any other order is the user's own. */
  private List<String> inOrder(List<String> arguments) {
    List<String> natural = arguments.stream().sorted(Comparator.comparing(FileName::new)).toList();
    boolean mayBeExpanded =
        Stream.<Comparator<String>>of(
                Comparator.naturalOrder(),
                Comparator.comparing(
                    name -> name.replaceAll("[^\\p{L}\\d]", "").toLowerCase(Locale.ROOT)))
            .anyMatch(order -> arguments.stream().sorted(order).toList().equals(arguments));
    return mayBeExpanded && firstUnclear(natural) < 0 ? natural : arguments;
  }

  /** The first name that does not clearly come after the one before it, or -1. */
  private static int firstUnclear(List<String> names) {
    return IntStream.range(1, names.size())
        .filter(i -> !new FileName(names.get(i - 1)).isClearlyBefore(new FileName(names.get(i))))
        .findFirst()
        .orElse(-1);
  }

  private static List<ListedFile> listed(Path path) throws IOException {
    return new InputFolder(new org.apache.flink.core.fs.Path(path.toAbsolutePath().toUri()), null)
        .list();
  }

  /** Only its log or metadata tells which files and rows of a table are still live. */
  private static void checkOutsideTables(String argument, List<ListedFile> found) {
    Set<File> seen = new HashSet<>();
    for (ListedFile file : found) {
      for (File folder = new File(file.path().getPath()).getParentFile();
          folder != null && seen.add(folder);
          folder = folder.getParentFile()) {
        if (holdsTableFiles(folder)) {
          throw new InvalidInputException(
              ("%s has files of the Iceberg, Delta or Hudi table at %s, whose rows may have been"
                   + " replaced or deleted. Export the table's rows, as thaw scan does for Iceberg,"
                   + " and load those.")
                  .formatted(argument, folder));
        }
      }
    }
  }

  private static boolean holdsTableFiles(File folder) {
    String[] metadata = new File(folder, "metadata").list();
    return new File(folder, "_delta_log").isDirectory()
        || new File(folder, ".hoodie").isDirectory()
        || (metadata != null && Stream.of(metadata).anyMatch(Locations::isMetadataFile));
  }

  private void add(String argument, List<ListedFile> found) {
    List<ListedFile> sorted =
        found.stream().sorted(Comparator.comparing(file -> new FileName(file.toString()))).toList();
    int unclear = firstUnclear(sorted.stream().map(ListedFile::toString).toList());
    if (orderMatters && unclear >= 0) {
      throw new InvalidInputException(
          ("The names in %s do not show whether %s or %s is newer, so an older row could replace a"
                  + " newer one. Name the files themselves, oldest first.")
              .formatted(argument, sorted.get(unclear - 1), sorted.get(unclear)));
    }
    files.addAll(sorted);
  }

  /** A pipe can be read only once, and a load reads twice. */
  private void copy(InputStream pipe, String name) throws IOException {
    Path copy = Files.createTempFile("thaw-load-", "");
    copies.add(copy);
    copy.toFile().deleteOnExit();
    try (OutputStream out = Files.newOutputStream(copy)) {
      pipe.transferTo(out);
    }
    listed(copy).forEach(file -> files.add(file.named(name)));
  }

  @Override
  public void close() throws IOException {
    for (Path copy : copies) {
      Files.deleteIfExists(copy);
    }
  }
}
