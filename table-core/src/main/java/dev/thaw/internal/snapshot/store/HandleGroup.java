package dev.thaw.internal.snapshot.store;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.thaw.internal.storage.ReadAhead;
import org.jspecify.annotations.Nullable;

/** What some handles of one table in this process share. It lives as long as one of them does. */
final class HandleGroup {
  private static final Cache<String, HandleGroup> BY_NAME =
      Caffeine.newBuilder().executor(Runnable::run).weakValues().build();

  final ReadAhead.Owner files = new ReadAhead.Owner();

  /** The last version that a member made. Only the store can say whether it is current. */
  volatile MetadataStore.@Nullable Version committed;

  static HandleGroup named(String name) {
    return BY_NAME.get(name, unused -> new HandleGroup());
  }
}
