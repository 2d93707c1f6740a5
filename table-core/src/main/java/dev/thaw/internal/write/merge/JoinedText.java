package dev.thaw.internal.write.merge;

import dev.thaw.internal.data.encoding.ByteBuilder;
import dev.thaw.internal.data.vector.BytesVector;
import dev.thaw.internal.data.vector.Vector;
import java.nio.charset.StandardCharsets;

/** Strings in order of arrival, with a delimiter between them. */
final class JoinedText implements Accumulator {
  private final byte[] delimiter;
  private final ByteBuilder text = new ByteBuilder();
  private boolean isNull = true;

  JoinedText(String delimiter) {
    this.delimiter = delimiter.getBytes(StandardCharsets.UTF_8);
  }

  @Override
  public void clear() {
    text.truncate(0);
    isNull = true;
  }

  @Override
  public boolean add(Vector values, int row) {
    BytesVector strings = (BytesVector) values;
    if (!isNull) {
      text.put(delimiter, 0, delimiter.length);
    }
    text.put(strings.data(), strings.start(row), strings.length(row));
    isNull = false;
    return true;
  }

  @Override
  public boolean appendTo(Vector out) {
    if (!isNull) {
      ((BytesVector) out).append(text.array(), 0, text.length());
    }
    return !isNull;
  }
}
