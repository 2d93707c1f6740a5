package dev.thaw.flink.testing;

import java.io.Serializable;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;

/** An object that a test and its job's tasks have in common, as they run in one JVM. */
public record Shared<T>(UUID id) implements Serializable {
  private static final Map<UUID, Object> OBJECTS = new ConcurrentHashMap<>();

  public static <T> Shared<T> of(T object) {
    Shared<T> shared = new Shared<>(UUID.randomUUID());
    OBJECTS.put(shared.id, object);
    return shared;
  }

  @SuppressWarnings("unchecked")
  public T get() {
    return (T) OBJECTS.get(id);
  }
}
