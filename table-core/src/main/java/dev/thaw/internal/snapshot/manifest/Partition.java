package dev.thaw.internal.snapshot.manifest;

import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One partition of one spec. Its values are scalars or null. */
public record Partition(int specId, List<@Nullable Object> values) {
  public static Partition of(int specId, @Nullable Object[] values) {
    return new Partition(specId, Collections.unmodifiableList(Arrays.asList(values)));
  }
}
