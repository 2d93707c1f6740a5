package dev.thaw.io;

import dev.thaw.error.UnsupportedFeatureException;
import java.util.Map;
import java.util.ServiceLoader;
import java.util.TreeMap;

/** For Thaw's own modules: how {@code thaw-s3} is found, with {@link ServiceLoader}. */
public interface StorageProvider {
  /** Storage for {@code s3://} locations, which delegates all others to {@code rest}. */
  Storage s3(Map<String, String> options, Storage rest);

  /** Whether a catalog option configures S3. */
  static boolean takes(String key) {
    return key.startsWith("s3.") || key.equals("client.region");
  }

  /** Adds S3 to a storage, if any of the options is for S3. */
  static Storage extend(Storage storage, Map<String, String> options) {
    Map<String, String> own = new TreeMap<>(options);
    own.keySet().removeIf(key -> !takes(key));
    if (own.isEmpty()) {
      return storage;
    }
    // Ignoring an endpoint or a key would send the data somewhere else.
    return ServiceLoader.load(StorageProvider.class, StorageProvider.class.getClassLoader())
        .findFirst()
        .orElseThrow(
            () ->
                new UnsupportedFeatureException(
                    "The options "
                        + own.keySet()
                        + " need the module thaw-s3, which the thaw command has. On a Flink"
                        + " cluster, leave them out: install Flink's S3 plugin, and set"
                        + " s3.endpoint, s3.access-key and s3.secret-key in Flink's config.yaml."))
        .s3(own, storage);
  }
}
