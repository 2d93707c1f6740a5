package dev.thaw.s3.internal;

import dev.thaw.internal.base.option.CatalogOptions;
import dev.thaw.internal.base.option.S3Option;
import java.net.URI;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;
import software.amazon.awssdk.auth.credentials.AwsCredentials;
import software.amazon.awssdk.auth.credentials.AwsSessionCredentials;
import software.amazon.awssdk.awscore.defaultsmode.DefaultsMode;
import software.amazon.awssdk.awscore.retry.AwsRetryStrategy;
import software.amazon.awssdk.core.checksums.RequestChecksumCalculation;
import software.amazon.awssdk.core.checksums.ResponseChecksumValidation;
import software.amazon.awssdk.http.urlconnection.UrlConnectionHttpClient;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.S3ClientBuilder;

/**
 * One client for each set of options, for the life of the process, so that restarting a job does
 * not leak clients.
 */
final class S3Clients {
  private static final Map<CatalogOptions, S3Client> CLIENTS = new ConcurrentHashMap<>();

  private S3Clients() {}

  static S3Client of(CatalogOptions options) {
    return CLIENTS.computeIfAbsent(options, S3Clients::build);
  }

  private static S3Client build(CatalogOptions options) {

    S3ClientBuilder builder =
        S3Client.builder()
            .httpClientBuilder(
                UrlConnectionHttpClient.builder()
                    .connectionTimeout(Duration.ofSeconds(10))
                    .socketTimeout(Duration.ofSeconds(60)))
            // Neither is left to the SDK, which would ask the cloud's metadata service.
            .region(Region.of(options.get(S3Option.REGION, "us-east-1")))
            .defaultsMode(DefaultsMode.STANDARD)
            .forcePathStyle(options.get(S3Option.PATH_STYLE))
            // Many stores other than Amazon's refuse the newer checksums.
            .requestChecksumCalculation(RequestChecksumCalculation.WHEN_REQUIRED)
            .responseChecksumValidation(ResponseChecksumValidation.WHEN_REQUIRED)
            .overrideConfiguration(
                client ->
                    client.retryStrategy(
                        AwsRetryStrategy.standardRetryStrategy().toBuilder()
                            .maxAttempts(options.get(S3Option.RETRIES) + 1)
                            .build()));
    if (options.has(S3Option.ENDPOINT)) {
      builder.endpointOverride(URI.create(options.get(S3Option.ENDPOINT)));
    }
    if (options.has(S3Option.ACCESS_KEY)) {
      builder.credentialsProvider(() -> credentials(options));
    }
    return builder.build();
  }

  private static AwsCredentials credentials(CatalogOptions options) {
    String id = options.get(S3Option.ACCESS_KEY);
    String secret = options.get(S3Option.SECRET_KEY);
    String token = options.find(S3Option.SESSION_TOKEN);
    return token == null
        ? AwsBasicCredentials.create(id, secret)
        : AwsSessionCredentials.create(id, secret, token);
  }
}
