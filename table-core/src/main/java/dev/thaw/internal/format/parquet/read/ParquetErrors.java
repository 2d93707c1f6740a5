package dev.thaw.internal.format.parquet.read;

import dev.thaw.error.CorruptFileException;
import dev.thaw.error.ThawException;
import dev.thaw.internal.format.parquet.encoding.MalformedException;
import dev.thaw.io.InputFile;

/** Turns a decoding failure into an error that names the file. */
final class ParquetErrors {
  private ParquetErrors() {}

  static ThawException explain(InputFile file, RuntimeException failure) {
    if (failure instanceof ThawException explained) {
      return explained;
    }
    String problem =
        failure instanceof MalformedException
            ? String.valueOf(failure.getMessage())
            : "it cannot be decoded (" + failure + ")";
    return new CorruptFileException(file.location(), problem, failure);
  }
}
