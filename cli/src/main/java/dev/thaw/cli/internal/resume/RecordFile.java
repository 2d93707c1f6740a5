package dev.thaw.cli.internal.resume;

import com.fasterxml.jackson.databind.JsonNode;
import dev.thaw.error.InvalidInputException;
import dev.thaw.internal.base.json.Json;
import java.io.FileOutputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A small JSON file that a kill leaves either as it was or whole. */
public record RecordFile(Path path) {
  /** Returns null if the file is missing. */
  public <T> @Nullable T read(Function<JsonNode, T> parser) throws IOException {
    try {
      return Files.exists(path) ? parser.apply(Json.parse(Files.readString(path))) : null;
    } catch (IllegalArgumentException e) {
      throw new InvalidInputException(
          "%s is damaged (%s). Restore it, or use a new --checkpoints folder."
              .formatted(path, e.getMessage()),
          e);
    }
  }

  public void write(JsonNode content) throws IOException {
    Path next = path.resolveSibling("." + path.getFileName());
    // Unlike a channel, a stream is not closed by the interrupt of a Ctrl-C.
    try (FileOutputStream file = new FileOutputStream(next.toFile())) {
      file.write(content.toString().getBytes(StandardCharsets.UTF_8));
      file.getFD().sync();
    }
    Files.move(next, path, StandardCopyOption.ATOMIC_MOVE);
  }

  public void delete() throws IOException {
    Files.deleteIfExists(path);
  }
}
