package dev.thaw.internal.base.path;

import dev.thaw.error.InvalidInputException;
import dev.thaw.error.UnsupportedFeatureException;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** File locations as text. As in Iceberg, nothing in them is URL-decoded. */
public final class Locations {
  private static final Pattern SCHEME = Pattern.compile("[A-Za-z][A-Za-z0-9+.-]+:/");
  private static final Pattern FILE_PREFIX = Pattern.compile("file:(//(localhost)?(?=/))?");

  private Locations() {}

  public static boolean isLocal(String location) {
    return location.startsWith("file:") || !SCHEME.matcher(location).lookingAt();
  }

  public static Path toPath(String location) {
    Matcher prefix = FILE_PREFIX.matcher(location);
    String path = prefix.lookingAt() ? location.substring(prefix.end()) : location;
    if (!isLocal(location) || (location.startsWith("file:") && path.startsWith("//"))) {
      throw new UnsupportedFeatureException(
          location
              + " is not on the local file system. Reach it through Flink's file systems or, for"
              + " S3, give the catalog option 'client.region' or 's3.endpoint'.");
    }
    try {
      return Path.of(path).toAbsolutePath();
    } catch (InvalidPathException e) {
      throw new InvalidInputException(
          "'"
              + location
              + "' is not a valid path here: "
              + e.getReason()
              + ". For names beyond ASCII, run under a UTF-8 locale.",
          e);
    }
  }

  /**
   * Makes a local location absolute, so that it means the same in every process, and drops trailing
   * slashes.
   */
  public static String absolute(String location) {
    return isLocal(location) ? toPath(location).normalize().toString() : trim(location);
  }

  public static String child(String folder, String name) {
    return trim(folder) + "/" + name;
  }

  /** The last part of a file's location. */
  public static String name(String location) {
    return location.substring(location.lastIndexOf('/') + 1);
  }

  public static String parent(String location) {
    String trimmed = trim(location);
    return trimmed.substring(0, Math.max(0, trimmed.lastIndexOf('/')));
  }

  public static boolean isMetadataFile(String location) {
    return location.endsWith(".metadata.json") || location.endsWith(".metadata.json.gz");
  }

  /** Fails unless the file-system catalog can commit to tables in this folder. */
  public static void checkAtomicCreate(String location) {
    if (!isLocal(location)) {
      throw new UnsupportedFeatureException(
          "The file-system catalog needs an atomic create, which "
              + location
              + " cannot promise. Tables there need a JDBC or REST catalog ('catalog-type'='jdbc'"
              + " or 'rest'); with this one, use a local or NFS folder.");
    }
  }

  private static String trim(String location) {
    int end = location.length();
    while (end > 0 && location.charAt(end - 1) == '/') {
      end--;
    }
    return location.substring(0, end);
  }
}
