package dev.thaw.internal.snapshot.archive;

import com.github.luben.zstd.Zstd;
import com.github.luben.zstd.ZstdException;
import dev.thaw.error.CorruptFileException;
import dev.thaw.error.InvalidInputException;
import dev.thaw.internal.base.json.Json;
import dev.thaw.io.InputFile;
import dev.thaw.io.Storage;
import java.nio.ByteBuffer;

/**
 * Reads one file of the archive. It is a row of zstd frames with checksums: blocks of files, the
 * {@link PackIndex} and the {@link PackHeader}. A trailer has the positions of the last two.
 */
record Pack(Storage storage, String location) {
  /** "ThawPak1". */
  static final long MAGIC = 0x5468617750616b31L;

  static final int TRAILER_BYTES = 3 * Long.BYTES;
  private static final int MAX_FRAME_BYTES = 1 << 28;

  PackHeader header() {
    byte[] text = lastFrame(1);
    try {
      return PackHeader.read(Json.parse(text));
    } catch (IllegalArgumentException | InvalidInputException e) {
      throw new CorruptFileException(location, String.valueOf(e.getMessage()), e);
    }
  }

  PackIndex index() {
    return new PackIndex(lastFrame(0));
  }

  byte[] block(PackIndex index, int block) {
    try (InputFile file = storage.open(location)) {
      return frame(file, index.blockStart(block), index.blockStart(block + 1));
    }
  }

  /** 0 for the index and 1 for the header. */
  private byte[] lastFrame(int which) {
    try (InputFile file = storage.open(location)) {
      long end = file.length() - TRAILER_BYTES;
      ByteBuffer trailer = ByteBuffer.wrap(file.read(end, TRAILER_BYTES));
      long[] starts = {trailer.getLong(), trailer.getLong(), end};
      if (trailer.getLong() != MAGIC) {
        throw new CorruptFileException(location, "it does not end as a pack of the archive does");
      }
      return frame(file, starts[which], starts[which + 1]);
    }
  }

  private byte[] frame(InputFile file, long start, long end) {
    if (end <= start || end - start > MAX_FRAME_BYTES) {
      throw new CorruptFileException(location, "its trailer gives impossible positions");
    }
    byte[] frame = file.read(start, (int) (end - start));
    long size = Zstd.getFrameContentSize(frame);
    if (size <= 0 || size > MAX_FRAME_BYTES) {
      throw new CorruptFileException(location, "there is no zstd frame at offset " + start);
    }
    try {
      return Zstd.decompress(frame, (int) size);
    } catch (ZstdException e) {
      throw new CorruptFileException(location, "the frame at offset " + start + " is damaged", e);
    }
  }
}
