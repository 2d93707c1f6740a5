package dev.thaw.cli.internal.input;

import dev.thaw.error.InvalidInputException;
import java.io.BufferedInputStream;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.Serializable;
import java.util.Locale;
import java.util.Map;
import org.apache.commons.compress.compressors.CompressorStreamFactory;
import org.apache.commons.io.FilenameUtils;
import org.apache.commons.io.input.BoundedInputStream;
import org.apache.flink.core.fs.Path;
import org.apache.flink.util.IOUtils;

/**
 * A file of rows, as it was when its folder was listed.
 *
 * @param modified in milliseconds since 1970
 */
public record ListedFile(Path path, long size, long modified) implements Serializable {
  private static final Map<String, String> COMPRESSIONS =
      Map.of(
          "gz", CompressorStreamFactory.GZIP,
          "gzip", CompressorStreamFactory.GZIP,
          "bz2", CompressorStreamFactory.BZIP2,
          "zst", CompressorStreamFactory.ZSTANDARD,
          "deflate", CompressorStreamFactory.DEFLATE);

  /** Reads only up to the listed size, so that a check and a later read see the same rows. */
  public BufferedReader openText() throws IOException {
    String extension = FilenameUtils.getExtension(path.getName()).toLowerCase(Locale.ROOT);
    if (extension.equals("xz")) {
      throw new InvalidInputException(
          this + " is compressed with xz, which is not built in. Unpack it, or use gzip or zstd.");
    }
    InputStream bytes =
        BoundedInputStream.builder()
            .setInputStream(path.getFileSystem().open(path))
            .setMaxCount(size)
            .get();
    try {
      String compression = COMPRESSIONS.get(extension);
      InputStream plain =
          compression == null
              ? bytes
              : new CompressorStreamFactory(true)
                  .createCompressorInputStream(compression, new BufferedInputStream(bytes));
      return new BufferedReader(TextDecoder.open(plain));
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
    return new InvalidInputException(
        this + ", line " + line + (column.isEmpty() ? "" : ", column " + column) + ": " + problem);
  }

  @Override
  public String toString() {
    return shown(path);
  }

  static String shown(Path path) {
    return "file".equals(path.toUri().getScheme()) ? path.getPath() : path.toString();
  }
}
