package dev.thaw.cli.internal.input.load;

import dev.thaw.cli.internal.input.value.ValueOptions;
import java.nio.charset.Charset;
import java.time.ZoneId;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * How the user has asked for files to be read.
 *
 * @param format null to detect it for each file
 * @param values the options of a file table, without their prefix
 * @param skipped the files' columns to leave out
 */
public record LoadOptions(
    @Nullable LoadFormat format,
    Charset encoding,
    Map<String, String> values,
    List<String> skipped) {
  ValueOptions valuesFor(LoadFormat fileFormat) {
    String name = fileFormat.name().toLowerCase(Locale.ROOT);
    Map<String, String> given = new HashMap<>();
    values.forEach((key, value) -> given.put(name + "." + key, value));
    if (fileFormat == LoadFormat.PARQUET) {
      // Its numbers are not spelled in any locale.
      given.remove(name + "." + ValueOptions.DECIMAL_SEPARATOR.key());
    }
    return new ValueOptions(name, given, ZoneId.systemDefault(), true);
  }
}
