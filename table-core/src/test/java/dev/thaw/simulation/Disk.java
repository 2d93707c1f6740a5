package dev.thaw.simulation;

import dev.thaw.internal.base.path.Locations;
import dev.thaw.io.FileStatus;
import java.time.Instant;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;

/** The files that all processes share. */
final class Disk {
  record File(byte[] content, Instant modified) {}

  private final NavigableMap<String, File> files = new TreeMap<>();

  File get(String location) {
    return files.get(location);
  }

  void put(String location, byte[] content, long millis) {
    files.put(location, new File(content, Instant.ofEpochMilli(millis)));
  }

  void remove(String location) {
    files.remove(location);
  }

  FileStatus status(String location) {
    File file = files.get(location);
    return file == null
        ? null
        : new FileStatus(Locations.name(location), false, file.content().length, file.modified());
  }

  List<FileStatus> list(String folder) {
    String prefix = folder + "/";
    return files.subMap(prefix, prefix + Character.MAX_VALUE).keySet().stream()
        .map(
            location -> {
              int slash = location.indexOf('/', prefix.length());
              return slash < 0
                  ? status(location)
                  : new FileStatus(
                      location.substring(prefix.length(), slash), true, 0, Instant.EPOCH);
            })
        .distinct()
        .toList();
  }
}
