package dev.thaw.internal.format.parquet.read;

import dev.thaw.internal.format.parquet.encoding.ByteSource;
import dev.thaw.internal.format.parquet.encoding.MalformedException;
import dev.thaw.internal.format.parquet.encoding.ParquetChecksums;
import dev.thaw.internal.format.parquet.encoding.Thrift;
import dev.thaw.io.InputFile;
import org.apache.parquet.format.PageHeader;

/** A sliding buffer over a file. Small pages share a read, and no large chunk is loaded whole. */
final class FileWindow {
  private static final int LIKELY_HEADER_BYTES = 256;
  private static final int MAX_HEADER_BYTES = 16 << 20;

  private final InputFile file;
  private final ParquetChecksums checksums;
  private final int readAhead;
  private byte[] buffer = {};
  private long start;
  private int length;
  private long limit;

  FileWindow(InputFile file, ParquetChecksums checksums, int readAhead, long limit) {
    this.checksums = checksums;
    this.file = file;
    this.readAhead = readAhead;
    this.limit = limit;
  }

  /** Sets the offset at which reading stops. */
  void limit(long newLimit) {
    limit = newLimit;
  }

  record Header(PageHeader page, long bodyOffset) {
    long endOffset() {
      return bodyOffset + page.getCompressed_page_size();
    }
  }

  Header header(long position) {
    Header header = parseHeader(position);
    checksums.verify(
        position,
        bytes(position, (int) (header.bodyOffset() - position)),
        "a page header fails its checksum");
    return header;
  }

  /** Only parsing shows how long a header is, and statistics can make it long. */
  private Header parseHeader(long position) {
    int most = (int) Math.min(limit - position, MAX_HEADER_BYTES);
    int wanted = Math.min(most, LIKELY_HEADER_BYTES);
    while (true) {
      fill(position, wanted);
      int held = (int) Math.min(most, start + length - position);
      ByteSource source = bytes(position, held);
      try {
        PageHeader page = Thrift.read(source, new PageHeader());
        return new Header(page, position + held - source.remaining());
      } catch (MalformedException e) {
        if (held == most) {
          throw e;
        }
        wanted = Math.min(most, held * 4);
      }
    }
  }

  /** Valid until the next call. */
  ByteSource bytes(long position, int count) {
    fill(position, count);
    return new ByteSource(buffer, (int) (position - start), count);
  }

  private void fill(long position, int count) {
    MalformedException.check(
        count >= 0 && count <= limit - position, "a page extends beyond its column chunk");
    long held = position < start ? 0 : Math.max(0, start + length - position);
    if (count == 0 ? held > 0 : held >= count) {
      return;
    }
    int kept = (int) held;
    int size = (int) Math.min(limit - position, Math.max(count, readAhead));
    byte[] target = size > buffer.length ? new byte[size] : buffer;
    System.arraycopy(buffer, length - kept, target, 0, kept);
    buffer = target;
    start = position;
    length = 0;
    file.read(position + kept, buffer, kept, size - kept);
    length = size;
  }
}
