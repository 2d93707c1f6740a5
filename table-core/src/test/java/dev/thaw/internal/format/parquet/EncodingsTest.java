package dev.thaw.internal.format.parquet;

import static dev.thaw.internal.format.parquet.HandmadeFile.concat;
import static dev.thaw.internal.format.parquet.HandmadeFile.plain;
import static dev.thaw.internal.format.parquet.ParquetFiles.assertHolds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.thaw.internal.format.RowFileReader;
import dev.thaw.row.Row;
import dev.thaw.schema.Field;
import dev.thaw.schema.ListType;
import dev.thaw.schema.Schema;
import dev.thaw.schema.StructType;
import dev.thaw.schema.Types;
import dev.thaw.testing.RandomRows;
import io.airlift.compress.Compressor;
import io.airlift.compress.lz4.Lz4Compressor;
import io.airlift.compress.lzo.LzoCompressor;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import java.util.zip.GZIPOutputStream;
import org.apache.parquet.bytes.HeapByteBufferAllocator;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.column.ParquetProperties;
import org.apache.parquet.column.ParquetProperties.WriterVersion;
import org.apache.parquet.column.values.ValuesWriter;
import org.apache.parquet.column.values.bytestreamsplit.ByteStreamSplitValuesWriter;
import org.apache.parquet.column.values.deltalengthbytearray.DeltaLengthByteArrayValuesWriter;
import org.apache.parquet.column.values.factory.DefaultValuesWriterFactory;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.format.CompressionCodec;
import org.apache.parquet.format.FieldRepetitionType;
import org.apache.parquet.hadoop.example.ExampleParquetWriter;
import org.apache.parquet.io.api.Binary;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.roaringbitmap.RoaringBitmap;

/** Encodings, page layouts and codecs that Thaw reads but does not write. */
class EncodingsTest {
  private static final String FIELDS =
      """
      optional boolean b = 1; optional int32 i = 2; optional int64 l = 3; optional float f = 4;
      optional double d = 5; optional binary s (STRING) = 6; optional fixed_len_byte_array(3) x = 7;
      repeated int64 r = 8;
      """;
  private static final StructType TYPE =
      Schema.builder()
          .optional("b", Types.BOOLEAN)
          .optional("i", Types.INT)
          .optional("l", Types.LONG)
          .optional("f", Types.FLOAT)
          .optional("d", Types.DOUBLE)
          .optional("s", Types.STRING)
          .optional("x", Types.fixed(3))
          .required("r", new ListType(Field.required("element", Types.LONG)))
          .build()
          .struct();
  private static final StructType ONE_INT =
      Schema.builder().optional("v", Types.INT).build().struct();

  @TempDir Path folder;

  /**
   * Stretches of random values, of nulls, of close neighbours and of one value; a few lists are
   * very long.
   */
  private static List<Row> rows() {
    RandomRows random = new RandomRows(5);
    return ParquetFiles.rows(
        2500,
        i ->
            switch (i / 250 % 5) {
              case 1 -> Row.of(null, null, null, null, null, null, null, List.of());
              case 2 ->
                  Row.of(
                      i % 3 == 0,
                      i,
                      -7L * i,
                      i / 8f,
                      i / 3.0,
                      "shared prefix " + i,
                      ByteBuffer.wrap(new byte[] {1, 2, (byte) i}),
                      LongStream.range(0, i % 100 == 0 ? 2500 : 2).boxed().toList());
              case 3 -> Row.of(true, 1, 1L, 1f, 1.0, "", ByteBuffer.allocate(3), List.of(1L));
              default -> random.row(TYPE);
            });
  }

  private static void add(Group group, int field, Object value) {
    if (value instanceof List<?> list) {
      list.forEach(element -> add(group, field, element));
    } else if (value != null) {
      switch (TYPE.field(field).type().kind()) {
        case BOOLEAN -> group.add(field, (boolean) value);
        case INT -> group.add(field, (int) value);
        case FLOAT -> group.add(field, (float) value);
        case DOUBLE -> group.add(field, (double) value);
        case STRING -> group.add(field, (String) value);
        case FIXED -> group.add(field, Binary.fromConstantByteBuffer((ByteBuffer) value));
        default -> group.add(field, (long) value);
      }
    }
  }

  private static final class RareEncodings extends DefaultValuesWriterFactory {
    @Override
    public ValuesWriter newValuesWriter(ColumnDescriptor column) {
      var heap = new HeapByteBufferAllocator();
      int page = ParquetProperties.DEFAULT_PAGE_SIZE;
      return switch (column.getPrimitiveType().getPrimitiveTypeName()) {
        case INT32 ->
            new ByteStreamSplitValuesWriter.IntegerByteStreamSplitValuesWriter(64, page, heap);
        case INT64 ->
            new ByteStreamSplitValuesWriter.LongByteStreamSplitValuesWriter(64, page, heap);
        case FLOAT ->
            new ByteStreamSplitValuesWriter.FloatByteStreamSplitValuesWriter(64, page, heap);
        case DOUBLE ->
            new ByteStreamSplitValuesWriter.DoubleByteStreamSplitValuesWriter(64, page, heap);
        case FIXED_LEN_BYTE_ARRAY ->
            new ByteStreamSplitValuesWriter.FixedLenByteArrayByteStreamSplitValuesWriter(
                3, 64, page, heap);
        case BINARY -> new DeltaLengthByteArrayValuesWriter(64, page, heap);
        default -> super.newValuesWriter(column);
      };
    }
  }

  /** The writer's builder does not pass this setting on. */
  private static ExampleParquetWriter.Builder withRareEncodings(
      ExampleParquetWriter.Builder builder) {
    try {
      var field = builder.getClass().getSuperclass().getDeclaredField("encodingPropsBuilder");
      field.setAccessible(true);
      ((ParquetProperties.Builder) field.get(builder)).withValuesWriterFactory(new RareEncodings());
      return builder;
    } catch (ReflectiveOperationException e) {
      throw new LinkageError(e.getMessage(), e);
    }
  }

  @ParameterizedTest
  @CsvSource({
    "PARQUET_1_0, plain,      101,   PLAIN",
    "PARQUET_1_0, dictionary, 37,    PLAIN_DICTIONARY PLAIN",
    "PARQUET_2_0, dictionary, 37,    RLE_DICTIONARY DELTA_BYTE_ARRAY",
    "PARQUET_2_0, plain,      129,   DELTA_BINARY_PACKED DELTA_BYTE_ARRAY RLE",
    "PARQUET_2_0, plain,      20000, DELTA_BINARY_PACKED DELTA_BYTE_ARRAY RLE",
    "PARQUET_1_0, rare,       77,    BYTE_STREAM_SPLIT DELTA_LENGTH_BYTE_ARRAY",
    "PARQUET_2_0, rare,       1000,  BYTE_STREAM_SPLIT DELTA_LENGTH_BYTE_ARRAY",
  })
  void readsEveryEncodingWithAndWithoutPageIndexes(
      WriterVersion version, String style, int pageRows, String encodings) throws IOException {
    List<Row> rows = rows();
    Path file =
        ExampleFiles.write(
            folder,
            FIELDS,
            rows.size(),
            (group, row) ->
                IntStream.range(0, TYPE.size()).forEach(i -> add(group, i, rows.get(row).get(i))),
            builder ->
                (style.equals("rare") ? withRareEncodings(builder) : builder)
                    .withWriterVersion(version)
                    .withDictionaryEncoding(style.equals("dictionary"))
                    .withDictionaryPageSize(900)
                    .withPageRowCountLimit(pageRows)
                    .withMinRowCountForPageSizeCheck(1)
                    .withRowGroupRowCountLimit(1700));

    assertThat(
            ExampleFiles.footer(file).getRow_groups().get(0).getColumns().stream()
                .flatMap(chunk -> chunk.getMeta_data().getEncodings().stream())
                .map(Enum::name))
        .contains(encodings.split(" "));
    assertHolds(file, TYPE, rows);
    ExampleFiles.dropPageIndexes(file);
    assertHolds(file, TYPE, rows);
  }

  @Test
  void readsBitPackedLevels() throws IOException {
    Path file =
        new HandmadeFile(FieldRepetitionType.OPTIONAL, CompressionCodec.UNCOMPRESSED)
            .page(9, concat(new byte[] {(byte) 0b1100_0010, (byte) 0b1000_0000}, plain(1, 2, 3, 4)))
            .save(folder.resolve("f"), 9);

    assertHolds(
        file,
        ONE_INT,
        Stream.of(1, 2, null, null, null, null, 3, null, 4).map(value -> Row.of(value)).toList());
  }

  @Test
  void readsListsThatRunOverPageEnds() throws IOException {
    Path file =
        new HandmadeFile(FieldRepetitionType.REPEATED, CompressionCodec.UNCOMPRESSED)
            .page(3, concat(new byte[] {0b0010_0000, -1}, plain(1, 2, 3)))
            .page(2, concat(new byte[] {-1, -1}, plain(4, 5)))
            .page(3, concat(new byte[] {(byte) 0b1000_0000, (byte) 0b1010_0000}, plain(6, 7)))
            .page(1, concat(new byte[] {-1, -1}, plain(8)))
            .save(folder.resolve("f"), 4);
    StructType type = Schema.builder().optional("v", Types.list(Types.INT)).build().struct();
    List<Row> rows =
        List.of(
            Row.of(List.of(1)),
            Row.of(List.of(2, 3, 4, 5, 6)),
            Row.of(List.of()),
            Row.of(List.of(7, 8)));

    try (RowFileReader reader = ParquetFiles.open(file)) {
      for (long subset = 0; subset < 16; subset++) {
        int[] wanted = BitSet.valueOf(new long[] {subset}).stream().toArray();
        ParquetFiles.assertReads(reader, type, rows, RoaringBitmap.bitmapOf(wanted));
      }
    }
  }

  @ParameterizedTest
  @CsvSource({"LZ4, true", "LZ4, false", "LZO, true", "LZO, false", "GZIP, true", "BROTLI, false"})
  void readsRareCodecsAndFramings(CompressionCodec codec, boolean inParts) throws IOException {
    byte[] front = plain(IntStream.range(0, 300).map(i -> i % 7).toArray());
    byte[] back = plain(IntStream.range(300, 500).map(i -> i % 7).toArray());
    byte[] whole = concat(front, back);
    Compressor blocks = codec == CompressionCodec.LZO ? new LzoCompressor() : new Lz4Compressor();
    byte[] body =
        switch (codec) {
          case GZIP -> concat(gzip(front), gzip(back));
          case BROTLI -> storedBrotli(whole);
          default ->
              inParts
                  ? concat(hadoopFrame(blocks, front), hadoopFrame(blocks, back))
                  : block(blocks, whole);
        };

    Path file =
        new HandmadeFile(FieldRepetitionType.REQUIRED, codec)
            .page(500, whole.length, body)
            .save(folder.resolve("f"), 500);

    assertHolds(file, ONE_INT, ParquetFiles.rows(500, i -> Row.of(i % 7)));
  }

  private static byte[] block(Compressor compressor, byte[] raw) {
    byte[] out = new byte[compressor.maxCompressedLength(raw.length)];
    return Arrays.copyOf(out, compressor.compress(raw, 0, raw.length, out, 0, out.length));
  }

  private static byte[] hadoopFrame(Compressor compressor, byte[] raw) {
    byte[] block = block(compressor, raw);
    return concat(ByteBuffer.allocate(8).putInt(raw.length).putInt(block.length).array(), block);
  }

  private static byte[] gzip(byte[] raw) throws IOException {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    try (OutputStream gzip = new GZIPOutputStream(out)) {
      gzip.write(raw);
    }
    return out.toByteArray();
  }

  /** One uncompressed meta-block and an empty last one, since no encoder is at hand. */
  private static byte[] storedBrotli(byte[] raw) {
    return concat(
        Arrays.copyOf(plain(((raw.length - 1) << 4) | (1 << 20)), 3), raw, new byte[] {3});
  }
}
