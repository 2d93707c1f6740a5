package dev.thaw.s3.internal;

import dev.thaw.error.InvalidInputException;
import dev.thaw.internal.base.option.Options;
import dev.thaw.internal.base.retry.Retries;
import java.io.Serializable;
import java.util.List;

/** The options for S3, by Iceberg's names. */
record S3Settings(Options options) implements Serializable {
  static final String ENDPOINT = "s3.endpoint";
  static final String ACCESS_KEY = "s3.access-key-id";
  static final String SECRET_KEY = "s3.secret-access-key";
  static final String SESSION_TOKEN = "s3.session-token";
  static final String REGION = "client.region";

  private static final String PATH_STYLE = "s3.path-style-access";
  private static final String RETRIES = "s3.retry.num-retries";
  private static final String PART_SIZE = "s3.multipart.part-size-bytes";
  private static final List<String> KEYS =
      List.of(
          ENDPOINT, PATH_STYLE, ACCESS_KEY, SECRET_KEY, SESSION_TOKEN, REGION, RETRIES, PART_SIZE);

  S3Settings(Options options) {
    this.options = options;
    for (String key : options.given().keySet()) {
      if (!KEYS.contains(key)) {
        throw new InvalidInputException(
            "'" + key + "' is not supported. The options for S3 are " + KEYS + ".");
      }
    }
    if (options.has(ACCESS_KEY) != options.has(SECRET_KEY)
        || (options.has(SESSION_TOKEN) && !options.has(ACCESS_KEY))) {
      throw new InvalidInputException(
          "Give both '" + ACCESS_KEY + "' and '" + SECRET_KEY + "', or neither.");
    } else if (options.has(ENDPOINT)
        && !options.get(ENDPOINT, "").matches("https?://[\\w.:\\[\\]-]+(/[\\w./-]*)?")) {
      throw options.invalid(ENDPOINT, "an http or https URL");
    } else if ((options.has(REGION) || !options.has(ENDPOINT))
        && !options.get(REGION, "").matches("[\\w-]+")) {
      throw options.invalid(
          REGION,
          "the bucket's region, such as eu-west-1, or give '"
              + ENDPOINT
              + "' for a store of your own");
    }
    pathStyle();
    retries();
    partSize();
  }

  boolean pathStyle() {
    return options.flag(PATH_STYLE, false);
  }

  int retries() {
    return options.number(RETRIES, Retries.DEFAULT_RETRIES, 0);
  }

  int partSize() {
    return options.number(PART_SIZE, 8 << 20, 5 << 20);
  }
}
