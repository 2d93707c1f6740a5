package dev.thaw.internal.manifest;

import dev.thaw.error.CorruptFileException;
import dev.thaw.error.ThawException;
import dev.thaw.io.Storage;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.Function;
import org.apache.avro.Schema;
import org.apache.avro.file.CodecFactory;
import org.apache.avro.file.DataFileReader;
import org.apache.avro.file.DataFileWriter;
import org.apache.avro.file.SeekableByteArrayInput;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.generic.GenericDatumWriter;
import org.apache.avro.generic.GenericRecord;
import org.apache.avro.io.FastReaderBuilder;
import org.jspecify.annotations.Nullable;

/** Whole Avro container files, as manifests and manifest lists are. */
final class AvroFiles {
  private static final int SYNC_LENGTH = 16;

  /**
   * Avro's shared model caches a reader for every schema object and never lets go of it. Each file
   * brings its own schema, so a job would leak some 100 kB for each manifest that it reads.
   */
  static final GenericData MODEL =
      new GenericData() {
        @Override
        public FastReaderBuilder getFastReaderBuilder() {
          return new FastReaderBuilder(this);
        }
      };

  record Content<T>(Function<String, @Nullable String> header, List<T> records) {}

  private AvroFiles() {}

  static <T> List<T> read(Storage storage, String location, Function<AvroRecord, T> convert) {
    return parse(location, storage.readAll(location), convert).records();
  }

  static <T> Content<T> parse(String location, byte[] bytes, Function<AvroRecord, T> convert) {
    return parse(location, bytes, new GenericDatumReader<>(null, null, MODEL), convert);
  }

  static <T> Content<T> parse(
      String location,
      byte[] bytes,
      GenericDatumReader<GenericRecord> decoder,
      Function<AvroRecord, T> convert) {
    try (DataFileReader<GenericRecord> reader =
        new DataFileReader<>(new SeekableByteArrayInput(bytes), decoder)) {
      int headerEnd = (int) reader.previousSync();
      // Avro takes a cut inside the last block for a clean end, and would drop that block's
      // entries.
      if (!Arrays.equals(
          bytes,
          headerEnd - SYNC_LENGTH,
          headerEnd,
          bytes,
          bytes.length - SYNC_LENGTH,
          bytes.length)) {
        throw new CorruptFileException(location, "it is cut short");
      }
      AvroRecord.Shape shape = new AvroRecord.Shape(reader.getSchema());
      List<T> records = new ArrayList<>();
      while (reader.hasNext()) {
        records.add(convert.apply(new AvroRecord(reader.next(), shape)));
      }
      if (reader.previousSync() != bytes.length) {
        throw new CorruptFileException(location, "its blocks end before the file does");
      }
      return new Content<>(reader::getMetaString, records);
    } catch (ThawException e) {
      throw e;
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
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (DataFileWriter<GenericRecord> writer =
        new DataFileWriter<>(new GenericDatumWriter<>(schema))) {
      header.forEach(writer::setMeta);
      writer
          .setCodec(CodecFactory.deflateCodec(CodecFactory.DEFAULT_DEFLATE_LEVEL))
          .create(schema, bytes);
      AvroRecord.Shape shape = new AvroRecord.Shape(schema);
      for (T record : records) {
        AvroRecord avro = shape.newRecord();
        fill.accept(record, avro);
        writer.append(avro.raw());
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    storage.write(location, bytes.toByteArray());
    return bytes.size();
  }
}
