package dev.thaw.cli.internal.script;

import static java.nio.charset.StandardCharsets.US_ASCII;

import com.fasterxml.jackson.databind.JsonNode;
import dev.thaw.cli.internal.resume.CheckpointFolder;
import dev.thaw.cli.internal.resume.RecordFile;
import dev.thaw.error.InvalidInputException;
import dev.thaw.internal.base.json.Json;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How far a script has got: the fingerprints of its finished statements, and the one that has
 * begun. It counts only statements whose effect outlasts the session.
 */
final class ScriptLog {
  private static final int LINE_BYTES = Fingerprints.LENGTH + 1;

  /**
   * A statement that may have taken effect.
   *
   * @param number how many statements had finished before it
   * @param witness see {@link Effect#witness}; from before its first run
   * @param mayChange whether it was seen to end without any effect, so that another may replace it
   */
  record Begun(long number, String fingerprint, @Nullable String witness, boolean mayChange) {
    static Begun parse(JsonNode json) {
      return new Begun(
          Json.longValue(json, "number"),
          Json.text(json, "fingerprint"),
          json.path("witness").textValue(),
          Json.bool(json, "may-change"));
    }

    JsonNode json() {
      return Json.object()
          .put("number", number)
          .put("fingerprint", fingerprint)
          .put("witness", witness)
          .put("may-change", mayChange);
    }
  }

  private final Path finishedFile;
  private final RecordFile begunFile;
  private final List<String> finished = new ArrayList<>();
  private @Nullable Begun begun;

  ScriptLog(CheckpointFolder folder) throws IOException {
    finishedFile = folder.path().resolve("finished-statements");
    begunFile = new RecordFile(folder.path().resolve("unfinished-statement.json"));
    if (Files.exists(finishedFile)) {
      String text = new String(Files.readAllBytes(finishedFile), US_ASCII);
      // A kill may have cut the last line short.
      text.lines().limit(text.length() / LINE_BYTES).forEach(finished::add);
    }
    Begun found = begunFile.read(Begun::parse);
    if (found != null && found.number() > finished.size()) {
      throw new InvalidInputException(
          finishedFile + " has lost lines. Restore it, or use a new --checkpoints folder.");
    }
    begun = found != null && found.number() == finished.size() ? found : null;
  }

  List<String> finished() {
    return finished;
  }

  @Nullable Begun begun() {
    return begun;
  }

  Path begunFile() {
    return begunFile.path();
  }

  void begin(String fingerprint, @Nullable String witness, boolean mayChange) throws IOException {
    Begun next = new Begun(finished.size(), fingerprint, witness, mayChange);
    begunFile.write(next.json());
    begun = next;
  }

  void finish(String fingerprint) throws IOException {
    try (RandomAccessFile file = new RandomAccessFile(finishedFile.toFile(), "rwd")) {
      file.seek((long) finished.size() * LINE_BYTES);
      file.write((fingerprint + "\n").getBytes(US_ASCII));
    }
    finished.add(fingerprint);
    begun = null;
    begunFile.delete();
  }
}
