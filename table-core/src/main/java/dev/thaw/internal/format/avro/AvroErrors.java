package dev.thaw.internal.format.avro;

import dev.thaw.error.CorruptFileException;
import dev.thaw.error.ThawException;
import java.io.EOFException;

/** Turns whatever decoding throws into an error that names the file. */
final class AvroErrors {
  private AvroErrors() {}

  /** Storage failures are already {@link ThawException}s, so any other means bad content. */
  static ThawException explain(String location, Exception failure) {
    if (failure instanceof ThawException explained) {
      return explained;
    }
    String problem =
        failure instanceof EOFException
            ? "its Avro data is cut short"
            : failure instanceof ArithmeticException
                ? "it holds a date or time beyond the range of its column"
                : "it is not valid Avro (" + failure.getMessage() + ")";
    return new CorruptFileException(location, problem, failure);
  }
}
