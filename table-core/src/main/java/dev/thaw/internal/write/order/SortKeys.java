package dev.thaw.internal.write.order;

import dev.thaw.internal.data.encoding.ByteBuilder;
import dev.thaw.internal.data.encoding.ByteReader;
import dev.thaw.internal.data.encoding.KeyCodec;
import dev.thaw.internal.data.value.Bytes;
import dev.thaw.internal.data.value.Scalars;
import dev.thaw.internal.data.value.Transforms;
import dev.thaw.internal.data.vector.Batch;
import dev.thaw.internal.data.vector.Leaf;
import dev.thaw.internal.data.vector.Vector;
import dev.thaw.partition.Transform;
import dev.thaw.schema.StructType;
import dev.thaw.schema.Type;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Encodes rows as bytes that sort in a {@link SortOrder}. No key is a prefix of another. */
public final class SortKeys {
  /** A term's values in one batch. */
  private record Values(SortOrder.Term term, Type type, Vector vector, KeyCodec.Encoder encoder) {}

  private SortKeys() {}

  /** The encoder is valid until the batch changes. */
  public static KeyCodec.Encoder over(SortOrder order, StructType columns, Batch batch) {
    List<Values> terms =
        order.terms().stream().map(term -> valuesOf(term, columns, batch)).toList();
    if (order.interleaved()) {
      long[] ranks = new long[terms.size()];
      return (row, out) -> interleave(terms, row, ranks, out);
    }
    return (row, out) -> terms.forEach(values -> encode(values, row, out));
  }

  private static Values valuesOf(SortOrder.Term term, StructType columns, Batch batch) {
    Leaf source = Leaf.of(columns, term.fieldId());
    Type type = term.transform().resultType(source.type());
    Vector vector = source.in(batch);
    if (term.transform().kind() != Transform.Kind.IDENTITY) {
      vector = Vector.of(type, batch.size());
      for (int row = 0; row < batch.size(); row++) {
        Scalars.append(
            vector,
            Transforms.apply(
                term.transform(),
                source.type(),
                Scalars.get(source.type(), source.in(batch), row)));
      }
    }
    KeyCodec codec =
        new KeyCodec(
            new StructType(List.of(source.field().withType(type))), List.of(term.fieldId()));
    return new Values(
        term, type, vector, codec.over(new Batch(new Vector[] {vector}, batch.size())));
  }

  private static void encode(Values values, int row, ByteBuilder out) {
    out.putByte(values.vector().isNull(row) == values.term().nullsFirst() ? 0 : 1);
    int start = out.length();
    values.encoder().encode(row, out);
    for (int i = start; values.term().descending() && i < out.length(); i++) {
      out.array()[i] = (byte) ~out.array()[i];
    }
  }

  private static void interleave(List<Values> terms, int row, long[] ranks, ByteBuilder out) {
    for (int i = 0; i < ranks.length; i++) {
      Values values = terms.get(i);
      long rank = rankOf(Scalars.get(values.type(), values.vector(), row));
      ranks[i] = values.term().descending() ? ~rank : rank;
    }
    int bits = 0;
    int count = 0;
    for (int bit = Long.SIZE - 1; bit >= 0; bit--) {
      for (long rank : ranks) {
        bits = (bits << 1) | (int) ((rank >>> bit) & 1);
        if (++count % Byte.SIZE == 0) {
          out.putByte(bits);
        }
      }
    }
  }

  /** An unsigned number that sorts like the value. */
  private static long rankOf(@Nullable Object scalar) {
    if (scalar instanceof Long whole) {
      return whole ^ Long.MIN_VALUE;
    } else if (scalar instanceof Number number) {
      long bits = Double.doubleToLongBits(number.doubleValue());
      return bits < 0 ? ~bits : bits ^ Long.MIN_VALUE;
    }
    return scalar instanceof Bytes bytes
        ? ByteReader.longAt(Arrays.copyOf(bytes.array(), Long.BYTES), 0)
        : 0;
  }
}
