package dev.thaw.internal.format.parquet;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import org.apache.parquet.format.ColumnChunk;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.CompressionCodec;
import org.apache.parquet.format.DataPageHeader;
import org.apache.parquet.format.Encoding;
import org.apache.parquet.format.FieldRepetitionType;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.PageHeader;
import org.apache.parquet.format.PageType;
import org.apache.parquet.format.RowGroup;
import org.apache.parquet.format.SchemaElement;
import org.apache.parquet.format.Util;

/** A file of one int column, put together from pages that no current writer makes. */
final class HandmadeFile {
  private final ByteArrayOutputStream out = new ByteArrayOutputStream();
  private final FieldRepetitionType repetition;
  private final CompressionCodec codec;
  private int values;

  HandmadeFile(FieldRepetitionType repetition, CompressionCodec codec) {
    this.repetition = repetition;
    this.codec = codec;
    out.writeBytes("PAR1".getBytes(UTF_8));
  }

  static byte[] plain(int... values) {
    ByteBuffer bytes = ByteBuffer.allocate(4 * values.length).order(ByteOrder.LITTLE_ENDIAN);
    bytes.asIntBuffer().put(values);
    return bytes.array();
  }

  static byte[] concat(byte[]... parts) {
    ByteArrayOutputStream whole = new ByteArrayOutputStream();
    Arrays.stream(parts).forEach(whole::writeBytes);
    return whole.toByteArray();
  }

  /** Adds a page of PLAIN values whose levels, if it has any, are BIT_PACKED. */
  HandmadeFile page(int count, int rawSize, byte[] body) throws IOException {
    Util.writePageHeader(
        new PageHeader(PageType.DATA_PAGE, rawSize, body.length)
            .setData_page_header(
                new DataPageHeader(
                    count, Encoding.PLAIN, Encoding.BIT_PACKED, Encoding.BIT_PACKED)),
        out);
    out.write(body);
    values += count;
    return this;
  }

  HandmadeFile page(int count, byte[] body) throws IOException {
    return page(count, body.length, body);
  }

  Path save(Path file, int rows) throws IOException {
    var type = org.apache.parquet.format.Type.INT32;
    long size = out.size() - 4L;
    ColumnMetaData chunk =
        new ColumnMetaData(
            type, List.of(Encoding.PLAIN), List.of("v"), codec, values, size, size, 4);
    List<SchemaElement> schema =
        List.of(
            new SchemaElement("m").setNum_children(1),
            new SchemaElement("v").setType(type).setRepetition_type(repetition).setField_id(1));
    RowGroup group = new RowGroup(List.of(new ColumnChunk(0).setMeta_data(chunk)), size, rows);
    ExampleFiles.finish(out, new FileMetaData(1, schema, rows, List.of(group)), file);
    return file;
  }
}
