package dev.thaw.internal.format.parquet.write;

import static dev.thaw.internal.base.option.TableProperty.BLOOM_FILTER;
import static dev.thaw.internal.base.option.TableProperty.BLOOM_FILTER_FPP;
import static dev.thaw.internal.base.option.TableProperty.BLOOM_FILTER_MAX_BYTES;
import static dev.thaw.internal.base.option.TableProperty.BLOOM_FILTER_NDV;

import dev.thaw.internal.base.option.Option;
import dev.thaw.internal.base.option.OptionReader;
import dev.thaw.internal.format.parquet.encoding.BloomFilter;
import dev.thaw.schema.Schema;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * How one column's bloom filters are sized. Every size is a power of two, since Arrow's C++ reader
 * refuses any other.
 *
 * @param maxValues the number of values at which a row group ends, so that its filter stays useful
 */
public record BloomSettings(double bytesPerValue, int maxBytes, long maxValues) {
  /** Properties that make filters small or exact do not make row groups shorter than this. */
  private static final long LEAST_MAX_VALUES = 750_000;

  /** The table's properties, with a filter for each key column that they omit. */
  public static Map<String, String> withKeyFilters(Map<String, String> values, Schema schema) {
    Map<String, String> all = new HashMap<>(values);
    schema
        .keyIds()
        .forEach(id -> all.putIfAbsent(of(BLOOM_FILTER, schema.nameOf(id)).key(), "true"));
    return all;
  }

  /** The properties for a file whose columns are not the table's, whatever their names. */
  public static Map<String, String> withoutFilters(Map<String, String> values) {
    Map<String, String> rest = new HashMap<>(values);
    rest.keySet().removeIf(BLOOM_FILTER::matches);
    return rest;
  }

  /** The settings of the columns that have filters, by their full names. */
  static Map<String, BloomSettings> parse(OptionReader properties) {
    long maxBytes = properties.get(BLOOM_FILTER_MAX_BYTES);
    Map<String, BloomSettings> byName = new HashMap<>();
    for (String key : properties.values().keySet()) {
      for (Option<?> option : List.of(BLOOM_FILTER_FPP, BLOOM_FILTER_NDV)) {
        if (option.matches(key)) {
          properties.check(List.of(option.withKey(key)));
        }
      }
      if (BLOOM_FILTER.matches(key) && properties.get(BLOOM_FILTER.withKey(key))) {
        String name = key.substring(BLOOM_FILTER.key().indexOf('*'));
        byName.put(name, parse(properties, name, maxBytes));
      }
    }
    return byName;
  }

  private static BloomSettings parse(OptionReader properties, String name, long maxBytes) {
    double bytesPerValue = BloomFilter.bytesPerValue(properties.get(of(BLOOM_FILTER_FPP, name)));
    int limit =
        Integer.highestOneBit(
            (int) Math.max(BloomFilter.BLOCK_BYTES, Math.min(maxBytes, BloomFilter.MAX_BYTES)));
    long maxValues = Math.max(LEAST_MAX_VALUES, (long) (limit / bytesPerValue));
    long distinct = properties.get(of(BLOOM_FILTER_NDV, name), Long.MAX_VALUE);
    return new BloomSettings(bytesPerValue, sizeFor(distinct * bytesPerValue, limit), maxValues);
  }

  private static <T> Option<T> of(Option<T> perColumn, String name) {
    return perColumn.withKey(perColumn.key().replace("*", name));
  }

  /** The size of a filter for this many distinct values. */
  int sizeFor(double values) {
    return sizeFor(values * bytesPerValue, maxBytes);
  }

  private static int sizeFor(double bytes, int limit) {
    int size = BloomFilter.BLOCK_BYTES;
    while (size < bytes && size < limit) {
      size *= 2;
    }
    return size;
  }
}
