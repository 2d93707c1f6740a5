package dev.thaw.internal.base.option;

import static dev.thaw.internal.base.option.Option.flag;
import static dev.thaw.internal.base.option.Option.integer;
import static dev.thaw.internal.base.option.Option.text;

import dev.thaw.internal.base.retry.Retries;
import java.util.List;

/**
 * The catalog options for the S3 plugin, by Iceberg's names. They are declared in core so that a
 * misspelt secret is recognised, and not stored as a property, even without the plugin.
 */
public final class S3Option {
  public static final Option<String> REGION =
      text("client.region")
          .where(
              region -> region.matches("[\\w-]+"),
              "the bucket's region, such as eu-west-1, or give 's3.endpoint' for a store of your"
                  + " own")
          .byDefault(null, "`us-east-1`, with an endpoint")
          .describedAs("The bucket's region.");
  public static final Option<String> ENDPOINT =
      text("s3.endpoint")
          .where(
              url -> url.matches("https?://[\\w.:\\[\\]-]+(/[\\w./-]*)?"), "an http or https URL")
          .describedAs("The URL of a store other than Amazon's.");
  public static final Option<Boolean> PATH_STYLE =
      flag("s3.path-style-access").byDefault(false).describedAs("MinIO needs `true`.");
  public static final Option<String> ACCESS_KEY =
      text("s3.access-key-id").describedAs("Unset, the AWS SDK's default chain applies.");
  public static final Option<String> SECRET_KEY = text("s3.secret-access-key");
  public static final Option<String> SESSION_TOKEN = text("s3.session-token");
  public static final Option<Integer> RETRIES =
      integer("s3.retry.num-retries", 0)
          .byDefault(Retries.DEFAULT_RETRIES)
          .describedAs("Per request.");
  public static final Option<Integer> PART_SIZE =
      integer("s3.multipart.part-size-bytes", 5 << 20)
          .byDefault(8 << 20, "8 MiB")
          .describedAs("Each open file buffers up to one part.");

  public static final List<Option<?>> ALL = Option.declaredIn(S3Option.class);

  private S3Option() {}
}
