package dev.thaw.internal.snapshot.manifest;

import dev.thaw.error.CorruptFileException;
import dev.thaw.error.ThawException;
import dev.thaw.internal.format.avro.GenericFile;
import dev.thaw.io.Storage;
import java.io.EOFException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.Function;
import org.apache.avro.Schema;
import org.jspecify.annotations.Nullable;

/** Whole Avro container files, as manifests and manifest lists are. */
final class AvroFiles {
  record Content<T>(Function<String, @Nullable String> header, List<T> records) {}

  private AvroFiles() {}

  static <T> Content<T> parse(String location, byte[] bytes, Function<AvroRecord, T> convert) {
    return parse(location, bytes, false, convert);
  }

  /** See {@link GenericFile#forEach} for {@code prefixedFixed}. */
  static <T> Content<T> parse(
      String location, byte[] bytes, boolean prefixedFixed, Function<AvroRecord, T> convert) {
    try {
      GenericFile file = GenericFile.open(location, bytes);
      AvroRecord.Shape shape = new AvroRecord.Shape(file.schema());
      List<T> records = new ArrayList<>();
      file.forEach(
          prefixedFixed, record -> records.add(convert.apply(new AvroRecord(record, shape))));
      return new Content<>(file::header, records);
    } catch (ThawException e) {
      throw e;
    } catch (EOFException e) {
      throw new CorruptFileException(location, "it is cut short", e);
    } catch (IOException | RuntimeException e) {
      throw new CorruptFileException(
          location, "it is not a valid manifest or manifest list (" + e.getMessage() + ")", e);
    }
  }

  /** Returns the file's length. */
  static <T> long write(
      Storage storage,
      String location,
      Schema schema,
      Map<String, String> header,
      List<T> records,
      BiConsumer<T, AvroRecord> fill) {
    AvroRecord.Shape shape = new AvroRecord.Shape(schema);
    byte[] bytes =
        GenericFile.write(
            schema,
            header,
            records.stream()
                .map(
                    record -> {
                      AvroRecord avro = shape.newRecord();
                      fill.accept(record, avro);
                      return avro.raw();
                    }));
    storage.write(location, bytes);
    return bytes.length;
  }
}
