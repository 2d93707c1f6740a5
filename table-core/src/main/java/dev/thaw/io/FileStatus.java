package dev.thaw.io;

import java.time.Instant;

/** A file or folder, by its name within its parent. */
public record FileStatus(String name, boolean isFolder, long length, Instant modified) {}
