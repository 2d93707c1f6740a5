package dev.thaw.internal.storage;

import dev.thaw.io.Storage;
import java.io.OutputStream;

/** Storage that refuses every change. */
public interface ReadOnlyStorage extends Storage {
  /** What to throw at a change. */
  RuntimeException refusal();

  @Override
  default OutputStream create(String location) {
    throw refusal();
  }

  @Override
  default void delete(String location) {
    throw refusal();
  }

  @Override
  default void createFolder(String folder) {
    throw refusal();
  }

  @Override
  default void deleteFolder(String folder) {
    throw refusal();
  }

  @Override
  default boolean createIfAbsent(String location, byte[] content) {
    throw refusal();
  }

  @Override
  default void replace(String location, byte[] content) {
    throw refusal();
  }
}
