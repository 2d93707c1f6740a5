package dev.thaw.internal.data.encoding;

import dev.thaw.internal.data.vector.Batch;
import dev.thaw.internal.data.vector.BytesVector;
import dev.thaw.internal.data.vector.IntVector;
import dev.thaw.internal.data.vector.ListVector;
import dev.thaw.internal.data.vector.LongVector;
import dev.thaw.internal.data.vector.StructVector;
import dev.thaw.internal.data.vector.Vector;

/**
 * Encodes whole rows for sorting and spilling. Equal rows give equal bytes, and no row is a prefix
 * of another. These bytes determine the order of a changelog, and so the meaning of stored reader
 * offsets.
 */
public final class RowCodec {
  static final byte NULL = 0;
  static final byte PRESENT = 1;

  private RowCodec() {}

  public static void encode(Batch batch, int row, ByteBuilder out) {
    for (int i = 0; i < batch.columnCount(); i++) {
      encode(batch.column(i), row, out);
    }
  }

  public static void decode(ByteReader in, Batch batch) {
    for (int i = 0; i < batch.columnCount(); i++) {
      decode(in, batch.column(i));
    }
    batch.endRow();
  }

  private static void encode(Vector vector, int row, ByteBuilder out) {
    if (vector.isNull(row)) {
      out.putByte(NULL);
      return;
    }
    out.putByte(PRESENT);
    if (vector instanceof LongVector longs) {
      out.putLong(longs.get(row));
    } else if (vector instanceof BytesVector bytes) {
      out.putCount(bytes.length(row));
      out.put(bytes.data(), bytes.start(row), bytes.length(row));
    } else if (vector instanceof IntVector ints) {
      out.putInt(ints.get(row));
    } else if (vector instanceof StructVector struct) {
      for (int i = 0; i < struct.fieldCount(); i++) {
        encode(struct.field(i), row, out);
      }
    } else {
      ListVector list = (ListVector) vector;
      out.putCount(list.end(row) - list.start(row));
      for (int i = list.start(row); i < list.end(row); i++) {
        encode(list.elements(), i, out);
      }
    }
  }

  private static void decode(ByteReader in, Vector vector) {
    if (in.getByte() == NULL) {
      vector.appendNull();
    } else if (vector instanceof LongVector longs) {
      longs.append(in.getLong());
    } else if (vector instanceof BytesVector bytes) {
      int length = in.getCount();
      bytes.append(in.array(), in.skip(length), length);
    } else if (vector instanceof IntVector ints) {
      ints.append(in.getInt());
    } else if (vector instanceof StructVector struct) {
      for (int i = 0; i < struct.fieldCount(); i++) {
        decode(in, struct.field(i));
      }
      struct.endStruct();
    } else {
      ListVector list = (ListVector) vector;
      int length = in.getCount();
      for (int i = 0; i < length; i++) {
        decode(in, list.elements());
      }
      list.endList(length);
    }
  }
}
