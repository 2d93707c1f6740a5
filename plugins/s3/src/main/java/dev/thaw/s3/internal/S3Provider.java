package dev.thaw.s3.internal;

import dev.thaw.internal.base.option.Options;
import dev.thaw.io.Storage;
import dev.thaw.io.StorageProvider;
import java.util.Map;

/** Serves the catalog options {@code s3.*} and {@code client.region}. */
public final class S3Provider implements StorageProvider {
  @Override
  public Storage s3(Map<String, String> options, Storage rest) {
    return new S3Storage(new S3Settings(new Options(options)), rest);
  }
}
