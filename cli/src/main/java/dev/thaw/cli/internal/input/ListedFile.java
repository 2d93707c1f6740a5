package dev.thaw.cli.internal.input;

import dev.thaw.error.InvalidInputException;
import java.io.BufferedInputStream;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.Serializable;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.util.Locale;
import java.util.Map;
import java.util.function.IntConsumer;
import org.apache.commons.compress.compressors.CompressorStreamFactory;
import org.apache.commons.io.FilenameUtils;
import org.apache.commons.io.input.BoundedInputStream;
import org.apache.flink.core.fs.Path;
import org.apache.flink.util.IOUtils;
import org.jspecify.annotations.Nullable;

/**
 * A file of rows, as it was when its folder was listed.
 *
 * @param modified in milliseconds since 1970
 * @param alias what messages call it, if not by its path
 */
public record ListedFile(Path path, long size, long modified, @Nullable String alias)
    implements Serializable {
  private static final Map<String, String> COMPRESSIONS =
      Map.of(
          "gz", CompressorStreamFactory.GZIP,
          "gzip", CompressorStreamFactory.GZIP,
          "bz2", CompressorStreamFactory.BZIP2,
          "zst", CompressorStreamFactory.ZSTANDARD,
          "deflate", CompressorStreamFactory.DEFLATE);

  public ListedFile(Path path, long size, long modified) {
    this(path, size, modified, null);
  }

  public ListedFile named(String name) {
    return new ListedFile(path, size, modified, name);
  }

  /** The extension that shows the format, in lower case: csv for both a.csv and a.csv.gz. */
  public String formatExtension() {
    String name = path.getName().toLowerCase(Locale.ROOT);
    boolean isCompressed = COMPRESSIONS.containsKey(FilenameUtils.getExtension(name));
    return FilenameUtils.getExtension(isCompressed ? FilenameUtils.removeExtension(name) : name);
  }

  /** Reads only up to the listed size, so that a check and a later read see the same rows. */
  public BufferedReader openText() throws IOException {
    return openText(StandardCharsets.UTF_8, count -> {});
  }

  /** {@code onRead} is told the number of stored bytes of each read, or -1 at the end. */
  public BufferedReader openText(Charset encoding, IntConsumer onRead) throws IOException {
    String extension = FilenameUtils.getExtension(path.getName()).toLowerCase(Locale.ROOT);
    if (extension.equals("xz")) {
      throw new InvalidInputException(
          this + " is compressed with xz, which is not built in. Unpack it, or use gzip or zstd.");
    }
    InputStream bytes =
        BoundedInputStream.builder()
            .setInputStream(path.getFileSystem().open(path))
            .setMaxCount(size)
            .setAfterRead(onRead::accept)
            .get();
    try {
      String compression = COMPRESSIONS.get(extension);
      InputStream plain =
          compression == null
              ? bytes
              : new CompressorStreamFactory(true)
                  .createCompressorInputStream(compression, new BufferedInputStream(bytes));
      return new BufferedReader(TextDecoder.open(plain, encoding));
    } catch (IOException e) {
      IOUtils.closeQuietly(bytes);
      throw e;
    }
  }

  /**
   * Creates an error that gives the problem's place in this file.
   *
   * @param column empty if the problem is not in one column
   */
  public InvalidInputException problem(long line, String column, String problem) {
    return problem("line " + line, column, problem);
  }

  /** As above, for a place such as "row 3". */
  public InvalidInputException problem(String place, String column, String problem) {
    return new InvalidInputException(
        this + ", " + place + (column.isEmpty() ? "" : ", column " + column) + ": " + problem);
  }

  @Override
  public String toString() {
    return alias == null ? shown(path) : alias;
  }

  static String shown(Path path) {
    return "file".equals(path.toUri().getScheme()) ? path.getPath() : path.toString();
  }
}
