package dev.thaw.flink.sink.internal.ingest;

import dev.thaw.flink.common.internal.StateSerializer;
import dev.thaw.internal.write.files.WrittenFiles;
import dev.thaw.internal.write.files.WrittenFilesCodec;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;

/** What a writer sends to the aggregator. An unaligned checkpoint may store it. */
final class WrittenFilesSerializer extends StateSerializer<WrittenFiles> {
  WrittenFilesSerializer() {
    super("a sink's written files", 1);
  }

  @Override
  protected void write(WrittenFiles files, DataOutput out) throws IOException {
    WrittenFilesCodec.write(files, out);
  }

  @Override
  protected WrittenFiles read(int storedVersion, DataInput in) throws IOException {
    return WrittenFilesCodec.read(in);
  }
}
