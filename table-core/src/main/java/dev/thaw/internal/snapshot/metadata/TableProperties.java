package dev.thaw.internal.snapshot.metadata;

import dev.thaw.internal.base.option.Option;
import dev.thaw.internal.base.option.OptionReader;
import dev.thaw.internal.base.option.TableProperty;
import java.io.Serializable;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** The values of a table's properties. {@link TableProperty} declares those that Thaw acts on. */
public record TableProperties(Map<String, String> values) implements OptionReader, Serializable {

  static final Map<String, String> NEW_TABLE_DEFAULTS =
      Collections.unmodifiableMap(new TreeMap<>(TableProperty.OF_NEW_TABLE));

  /** A bad value of any other property fails only the file format or statement that uses it. */
  private static final List<Option<?>> CHECKED_AT_ONCE =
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

  @Override
  public String noun() {
    return "Property";
  }

  /** Reads the declared properties, so that a bad value is refused before it is stored. */
  public void check() {
    check(CHECKED_AT_ONCE);
  }

  public Retention retention() {
    return new Retention(this);
  }

  public int previousVersionsMax() {
    return (int) Math.min(Integer.MAX_VALUE, Math.max(1, get(TableProperty.PREVIOUS_VERSIONS)));
  }
}
