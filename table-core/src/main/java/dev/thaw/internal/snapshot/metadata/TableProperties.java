package dev.thaw.internal.snapshot.metadata;

import dev.thaw.internal.base.option.Option;
import dev.thaw.internal.base.option.OptionReader;
import dev.thaw.internal.base.option.TableProperty;
import java.io.Serializable;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The values of a table's properties. {@link TableProperty} declares those that Thaw acts on. */
public record TableProperties(Map<String, String> values) implements OptionReader, Serializable {

  /** A bad value of any other property fails only the file format or statement that uses it. */
  private static final List<Option<?>> CHECKED_BEFORE_STORING =
      TableProperty.ALL.stream()
          .filter(
              option -> !option.key().matches("write\\.(parquet|avro|update|delete|merge)\\..*"))
          .toList();

  public TableProperties {
    values = Collections.unmodifiableMap(new LinkedHashMap<>(values));
  }

  public TableProperties overriddenBy(Map<String, String> overrides) {
    Map<String, String> merged = new LinkedHashMap<>(values);
    merged.putAll(overrides);
    return new TableProperties(merged);
  }

  /** Whether upserts delete by position, so that no snapshot holds an equality delete. */
  public boolean deletesByPosition() {
    return get(TableProperty.UPSERT_DELETES).equals("position");
  }

  @Override
  public String noun() {
    return "Property";
  }

  /** Reads the declared properties, so that a bad value is refused before it is stored. */
  public void check() {
    check(CHECKED_BEFORE_STORING);
  }
}
