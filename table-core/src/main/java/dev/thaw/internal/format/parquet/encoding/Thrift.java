package dev.thaw.internal.format.parquet.encoding;

import shaded.parquet.org.apache.thrift.TBase;
import shaded.parquet.org.apache.thrift.TException;
import shaded.parquet.org.apache.thrift.protocol.TCompactProtocol;

/** Serializes Parquet's footers, page headers and indexes. */
public final class Thrift {
  /** Other readers reject a larger structure. */
  public static final int MAX_BYTES = 100 << 20;

  private Thrift() {}

  /** Fills {@code target}, consuming the bytes only if that succeeds. */
  public static <T extends TBase<?, ?>> T read(ByteSource source, T target) {
    int length = source.remaining();
    ByteSource in = source.duplicate();
    try {
      // The limits stop a corrupt length from causing a huge allocation.
      target.read(new TCompactProtocol(new ArrayTransport(in), length, length));
    } catch (TException | RuntimeException | StackOverflowError e) {
      throw new MalformedException(
          "its " + target.getClass().getSimpleName() + " cannot be parsed", e);
    }
    source.take(length - in.remaining());
    return target;
  }

  public static byte[] toBytes(TBase<?, ?> value) {
    ArrayTransport out = new ArrayTransport(new ByteSource(new byte[0]));
    try {
      value.write(new TCompactProtocol(out));
    } catch (TException e) {
      throw new IllegalStateException("Incomplete " + value.getClass().getSimpleName(), e);
    }
    return out.written();
  }
}
