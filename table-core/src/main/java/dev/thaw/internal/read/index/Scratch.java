package dev.thaw.internal.read.index;

import static java.nio.file.StandardOpenOption.DELETE_ON_CLOSE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.LongBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.Consumer;
import java.util.function.LongConsumer;

/** Numbers that do not fit on the heap, in a mapped file that is deleted when it is closed. */
record Scratch(FileChannel file, LongBuffer numbers) {
  private static final int BUFFER_BYTES = 1 << 16;

  /** Writes through the channel, where a full disk is an ordinary exception. */
  static Scratch write(Path folder, Consumer<LongConsumer> source) throws IOException {
    FileChannel file =
        FileChannel.open(
            Files.createTempFile(folder, "thaw-", ".run"), READ, WRITE, DELETE_ON_CLOSE);
    try {
      ByteBuffer buffer = ByteBuffer.allocate(BUFFER_BYTES).order(ByteOrder.nativeOrder());
      source.accept(
          number -> {
            if (!buffer.putLong(number).hasRemaining()) {
              drain(buffer, file);
            }
          });
      drain(buffer, file);
      ByteBuffer mapped = file.map(FileChannel.MapMode.READ_ONLY, 0, file.size());
      return new Scratch(file, mapped.order(ByteOrder.nativeOrder()).asLongBuffer());
    } catch (IOException | RuntimeException e) {
      file.close();
      throw e;
    }
  }

  private static void drain(ByteBuffer buffer, FileChannel file) {
    try {
      for (buffer.flip(); buffer.hasRemaining(); ) {
        file.write(buffer);
      }
      buffer.clear();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  long diskBytes() {
    return (long) Long.BYTES * numbers.capacity();
  }

  /** The mapping lasts until it is collected, so the file is emptied to free its space now. */
  void close() throws IOException {
    try (file) {
      if (!Thread.currentThread().isInterrupted()) {
        file.truncate(0);
      }
    }
  }
}
