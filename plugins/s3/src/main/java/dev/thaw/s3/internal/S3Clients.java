package dev.thaw.s3.internal;

import dev.thaw.internal.base.option.Options;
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
 * One client for each set of options, for the life of the process, so that restarts of a job add
 * none.
 */
final class S3Clients {
  private static final Map<S3Settings, S3Client> CLIENTS = new ConcurrentHashMap<>();

  private S3Clients() {}

  static S3Client of(S3Settings settings) {
    return CLIENTS.computeIfAbsent(settings, S3Clients::build);
  }

  private static S3Client build(S3Settings settings) {
    Options options = settings.options();
    S3ClientBuilder builder =
        S3Client.builder()
            .httpClientBuilder(
                UrlConnectionHttpClient.builder()
                    .connectionTimeout(Duration.ofSeconds(10))
                    .socketTimeout(Duration.ofSeconds(60)))
            // Neither is left to the SDK, which would ask the cloud's metadata service.
            .region(Region.of(options.get(S3Settings.REGION, "us-east-1")))
            .defaultsMode(DefaultsMode.STANDARD)
            .forcePathStyle(settings.pathStyle())
            // Many stores other than Amazon's refuse the newer checksums.
            .requestChecksumCalculation(RequestChecksumCalculation.WHEN_REQUIRED)
            .responseChecksumValidation(ResponseChecksumValidation.WHEN_REQUIRED)
            .overrideConfiguration(
                client ->
                    client.retryStrategy(
                        AwsRetryStrategy.standardRetryStrategy().toBuilder()
                            .maxAttempts(settings.retries() + 1)
                            .build()));
    if (options.has(S3Settings.ENDPOINT)) {
      builder.endpointOverride(URI.create(options.get(S3Settings.ENDPOINT, "")));
    }
    if (options.has(S3Settings.ACCESS_KEY)) {
      builder.credentialsProvider(() -> credentials(options));
    }
    return builder.build();
  }

  private static AwsCredentials credentials(Options options) {
    String id = options.get(S3Settings.ACCESS_KEY, "");
    String secret = options.get(S3Settings.SECRET_KEY, "");
    String token = options.get(S3Settings.SESSION_TOKEN);
    return token == null
        ? AwsBasicCredentials.create(id, secret)
        : AwsSessionCredentials.create(id, secret, token);
  }
}
