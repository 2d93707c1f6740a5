package dev.thaw.s3.internal;

import static dev.thaw.internal.base.option.S3Option.ACCESS_KEY;
import static dev.thaw.internal.base.option.S3Option.SECRET_KEY;

import dev.thaw.error.InvalidInputException;
import dev.thaw.internal.base.option.CatalogOptions;
import dev.thaw.internal.base.option.Option;
import dev.thaw.internal.base.option.S3Option;
import dev.thaw.io.Storage;
import dev.thaw.io.StorageProvider;
import java.util.List;
import java.util.Map;

/** Checks the catalog options for S3, and opens the storage that they describe. */
public final class S3Provider implements StorageProvider {
  @Override
  public Storage s3(Map<String, String> given, Storage rest) {
    List<String> keys = Option.namesOf(S3Option.ALL);
    for (String key : given.keySet()) {
      if (!keys.contains(key)) {
        throw new InvalidInputException(
            "'" + key + "' is not supported. The options for S3 are " + keys + ".");
      }
    }
    CatalogOptions options = new CatalogOptions(given);
    if (options.has(ACCESS_KEY) != options.has(SECRET_KEY)
        || (options.has(S3Option.SESSION_TOKEN) && !options.has(ACCESS_KEY))) {
      throw new InvalidInputException(
          "Give both '%s' and '%s', or neither.".formatted(ACCESS_KEY.key(), SECRET_KEY.key()));
    } else if (!options.has(S3Option.ENDPOINT) && !options.has(S3Option.REGION)) {
      throw options.invalid(S3Option.REGION, S3Option.REGION.expected());
    }
    // The keys are read only when they are used, since this process may lack their references.
    List<Option<?>> secrets = List.of(ACCESS_KEY, SECRET_KEY, S3Option.SESSION_TOKEN);
    options.check(S3Option.ALL.stream().filter(option -> !secrets.contains(option)).toList());
    return new S3Storage(options, rest);
  }
}
