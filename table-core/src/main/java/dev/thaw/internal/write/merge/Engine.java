package dev.thaw.internal.write.merge;

import dev.thaw.internal.base.option.TableProperty;
import dev.thaw.internal.snapshot.metadata.TableProperties;
import java.util.Locale;

/** The values of {@code merge-engine}. */
enum Engine {
  DEDUPLICATE,
  PARTIAL_UPDATE,
  AGGREGATION,
  FIRST_ROW;

  static Engine of(TableProperties properties) {
    String word = properties.get(TableProperty.MERGE_ENGINE);
    return valueOf(word.replace('-', '_').toUpperCase(Locale.ROOT));
  }

  /** Whether a row is put together from several changes. */
  boolean mergesColumns() {
    return this == PARTIAL_UPDATE || this == AGGREGATION;
  }

  @Override
  public String toString() {
    return name().replace('_', '-').toLowerCase(Locale.ROOT);
  }
}
