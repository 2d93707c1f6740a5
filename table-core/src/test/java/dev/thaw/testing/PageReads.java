package dev.thaw.testing;

import dev.thaw.internal.format.parquet.encoding.ByteSource;
import dev.thaw.internal.format.parquet.encoding.LittleEndian;
import dev.thaw.internal.format.parquet.encoding.Thrift;
import dev.thaw.io.InputFile;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.parquet.format.FileMetaData;

/** Local storage that notes the Parquet files in which a read starts inside a column chunk. */
public final class PageReads extends WatchedStorage {
  private static final long serialVersionUID = 1L;

  private final Set<String> read = ConcurrentHashMap.newKeySet();

  /** The files whose pages were read since the last call. */
  public Set<String> take() {
    Set<String> files = Set.copyOf(read);
    read.clear();
    return files;
  }

  @Override
  public InputFile open(String location) {
    InputFile file = super.open(location);
    return new InputFile() {
      @Override
      public String location() {
        return location;
      }

      @Override
      public long length() {
        return file.length();
      }

      @Override
      public void read(long position, byte[] target, int offset, int length) {
        // The read of the footer reaches back, and may begin anywhere.
        if (location.endsWith(".parquet")
            && position + length < file.length()
            && isInChunk(file, position)) {
          read.add(location);
        }
        file.read(position, target, offset, length);
      }

      @Override
      public void close() {
        file.close();
      }
    };
  }

  private static boolean isInChunk(InputFile file, long position) {
    int length = LittleEndian.getInt(file.read(file.length() - 8, 4), 0);
    ByteSource footer = new ByteSource(file.read(file.length() - 8 - length, length));
    return Thrift.read(footer, new FileMetaData()).getRow_groups().stream()
        .anyMatch(
            group ->
                position >= group.getFile_offset()
                    && position < group.getFile_offset() + group.getTotal_compressed_size());
  }
}
