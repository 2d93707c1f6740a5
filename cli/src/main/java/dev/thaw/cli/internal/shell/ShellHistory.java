package dev.thaw.cli.internal.shell;

import dev.thaw.internal.base.option.Secrets;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Instant;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Pattern;
import org.jline.reader.impl.history.DefaultHistory;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** The statements of earlier sessions, in a file that only its owner can read. */
public final class ShellHistory extends DefaultHistory {
  private static final Pattern ERASURE = Pattern.compile("(?is)\\bCALL\\b[^(]*\\berase\\b");

  /** Returns the history file, or null if history is turned off or the file cannot be created. */
  public static @Nullable Path file(Map<String, String> environment) {
    String state = environment.getOrDefault("XDG_STATE_HOME", "");
    String home = environment.getOrDefault("HOME", System.getProperty("user.home"));
    String name =
        environment.getOrDefault(
            "THAW_HISTORY", (state.isEmpty() ? home + "/.local/state" : state) + "/thaw/history");
    if (name.isEmpty()) {
      return null;
    }
    Path file = Path.of(name).toAbsolutePath();
    try {
      if (!Files.exists(file)) {
        Files.createDirectories(Objects.requireNonNull(file.getParent()));
        Files.createFile(
            file,
            PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rw-------")));
      }
    } catch (IOException | UnsupportedOperationException e) {
      LoggerFactory.getLogger(ShellHistory.class).info("No history is kept in {}", file, e);
    }
    return Files.isRegularFile(file) && Files.isWritable(file) ? file : null;
  }

  /** Masks secrets before a statement is stored, and leaves out one that names rows to erase. */
  @Override
  public void add(Instant time, String text) {
    if (!ERASURE.matcher(text).find()) {
      super.add(time, Secrets.hide(text));
    }
  }
}
