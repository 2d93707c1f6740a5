package dev.thaw.internal.format.parquet.encoding;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import shaded.parquet.org.apache.thrift.TBase;
import shaded.parquet.org.apache.thrift.TException;
import shaded.parquet.org.apache.thrift.protocol.TCompactProtocol;
import shaded.parquet.org.apache.thrift.transport.TIOStreamTransport;

/** Serializes Parquet's footers, page headers and indexes. */
public final class Thrift {
  /** Thrift rejects a larger structure. */
  public static final int MAX_BYTES = 100 << 20;

  private Thrift() {}

  /** Fills {@code target}, consuming the bytes only if that succeeds. */
  public static <T extends TBase<?, ?>> T read(ByteSource source, T target) {
    int length = source.remaining();
    ByteArrayInputStream in = new ByteArrayInputStream(source.data(), source.position(), length);
    try {
      // The limits stop a corrupt length from causing a huge allocation.
      target.read(new TCompactProtocol(new TIOStreamTransport(in), length, length));
    } catch (TException | RuntimeException | StackOverflowError e) {
      throw new MalformedException(
          "its " + target.getClass().getSimpleName() + " cannot be parsed", e);
    }
    source.take(length - in.available());
    return target;
  }

  public static byte[] toBytes(TBase<?, ?> value) {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    try {
      value.write(new TCompactProtocol(new TIOStreamTransport(out)));
    } catch (TException e) {
      throw new IllegalStateException("Incomplete " + value.getClass().getSimpleName(), e);
    }
    return out.toByteArray();
  }
}
