package dev.thaw.internal.base.option;

import dev.thaw.error.InvalidInputException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * References to secrets in an option's value: <code>${env:NAME}</code> and <code>${file:PATH}
 * </code>. Each process looks them up for itself, so the secret is in no statement, plan or job
 * graph.
 */
final class SecretReferences {
  private static final Pattern REFERENCE = Pattern.compile("\\$\\{(env|file):([^}]*)}");

  private SecretReferences() {}

  static boolean isReference(String value) {
    return REFERENCE.matcher(value).matches();
  }

  static String resolve(String key, String value) {
    return REFERENCE
        .matcher(value)
        .replaceAll(
            match ->
                Matcher.quoteReplacement(
                    match.group(1).equals("env")
                        ? variable(key, match.group(2))
                        : content(key, match.group(2))));
  }

  private static String variable(String key, String name) {
    String value = System.getenv(name);
    if (value == null) {
      throw new InvalidInputException(
          "'%s' refers to the environment variable %s, which this process lacks. Set it for Flink's client, JobManager and TaskManagers alike."
              .formatted(key, name));
    }
    return value;
  }

  private static String content(String key, String file) {
    try {
      return Files.readString(Path.of(file)).strip();
    } catch (IOException | InvalidPathException e) {
      throw new InvalidInputException(
          "'%s' refers to the file %s, which this process cannot read: %s. Put it where Flink's client, JobManager and TaskManagers all find it."
              .formatted(key, file, e));
    }
  }
}
