package dev.thaw.internal.base.path;

import dev.thaw.error.InvalidInputException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Maps different spellings of one location to the same text: {@code file:/x}, {@code file:///x} and
 * {@code /x}, a path through a linked folder, {@code s3://b/x} and {@code s3a://b/x}. In doubt it
 * treats two locations as the same, so that clean-up keeps the file. Use an instance for one
 * clean-up only, since it caches links.
 */
public final class FileIdentities {
  private static final Pattern SCHEME_AND_HOST =
      Pattern.compile("^[A-Za-z][A-Za-z0-9+.-]+:(//[^/]*)?(?=/|$)");

  private final Map<Path, Path> realFolders = new HashMap<>();

  public String of(String location) {
    String path = pathOf(location);
    if (!isOnThisMachine(location)) {
      return path;
    }
    Path file = Locations.toPath(path);
    Path folder = file.getParent();
    return folder == null ? path : real(folder).resolve(file.getFileName()).toString();
  }

  /** As {@link #of}, but a folder that is itself a link is followed. */
  public String ofFolder(String location) {
    String path = pathOf(location);
    return isOnThisMachine(location) ? real(Locations.toPath(path)).toString() : path;
  }

  /** Whether two locations are spellings of one folder, also through a link or a second mount. */
  public static boolean isSameFolder(String one, String other) {
    if (one.equals(other)) {
      return true;
    } else if (Locations.isLocal(one) != Locations.isLocal(other)
        || !hostOf(one).equals(hostOf(other))) {
      return false;
    }
    try {
      return isOnThisMachine(one)
          ? Files.isSameFile(Locations.toPath(pathOf(one)), Locations.toPath(pathOf(other)))
          : pathOf(one).equals(pathOf(other));
    } catch (IOException | InvalidInputException e) {
      // One of them does not exist here.
      return false;
    }
  }

  /** The host or bucket; empty where there is none. */
  public static String hostOf(String location) {
    Matcher prefix = SCHEME_AND_HOST.matcher(location);
    String host = prefix.find() && prefix.group(1) != null ? prefix.group(1).substring(2) : "";
    return Locations.isLocal(location) && host.equals("localhost") ? "" : host;
  }

  /** The path alone, with its dots resolved and no doubled slashes. */
  public static String pathOf(String location) {
    Deque<String> parts = new ArrayDeque<>();
    for (String part : SCHEME_AND_HOST.matcher(location).replaceFirst("").split("/", -1)) {
      if (part.equals("..")) {
        parts.pollLast();
      } else if (!part.isEmpty() && !part.equals(".")) {
        parts.add(part);
      }
    }
    String path = String.join("/", parts);
    boolean relative =
        !location.startsWith("/") && !location.startsWith("file:/") && Locations.isLocal(location);
    return relative ? Locations.absolute(location) : "/" + path;
  }

  private static boolean isOnThisMachine(String location) {
    return Locations.isLocal(location) && hostOf(location).isEmpty();
  }

  private Path real(Path folder) {
    return realFolders.computeIfAbsent(
        folder,
        unused -> {
          try {
            return folder.toRealPath();
          } catch (IOException e) {
            return folder;
          }
        });
  }
}
