package dev.thaw.internal.format.parquet.encoding;

import dev.thaw.internal.data.encoding.ByteBuilder;
import shaded.parquet.org.apache.thrift.TConfiguration;
import shaded.parquet.org.apache.thrift.transport.TTransport;
import shaded.parquet.org.apache.thrift.transport.TTransportException;

/**
 * Lets Thrift read from an array, or write to one. Thrift moves most bytes one by one, and a stream
 * would take a lock for each, which is much of the cost of a small file.
 */
final class ArrayTransport extends TTransport {
  private final ByteSource in;
  private final ByteBuilder out = new ByteBuilder();

  ArrayTransport(ByteSource in) {
    this.in = in;
  }

  byte[] written() {
    return out.toArray();
  }

  @Override
  public int read(byte[] target, int offset, int length) throws TTransportException {
    return readAll(target, offset, length);
  }

  @Override
  public int readAll(byte[] target, int offset, int length) throws TTransportException {
    checkReadBytesAvailable(length);
    if (length == 1) {
      target[offset] = (byte) in.readByte();
    } else {
      System.arraycopy(in.data(), in.take(length), target, offset, length);
    }
    return length;
  }

  @Override
  public void checkReadBytesAvailable(long length) throws TTransportException {
    if (length > in.remaining()) {
      throw new TTransportException(TTransportException.END_OF_FILE, "It ends too early");
    }
  }

  @Override
  public void write(byte[] source, int offset, int length) {
    if (length == 1) {
      out.putByte(source[offset]);
    } else {
      out.put(source, offset, length);
    }
  }

  @Override
  public TConfiguration getConfiguration() {
    return TConfiguration.DEFAULT;
  }

  @Override
  public boolean isOpen() {
    return true;
  }

  @Override
  public void open() {}

  @Override
  public void close() {}

  @Override
  public void updateKnownMessageSize(long size) {}

  @Override
  public void resetMessageSizeAndConsumedBytes(long size) {}
}
